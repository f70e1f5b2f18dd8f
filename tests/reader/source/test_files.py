import gzip
import io
import tarfile
import zipfile

import pytest
from documents import blocks_at, formulas, sentences, sound

from lemmata.reader.source import files
from lemmata.reader.source.document import SourceError
from lemmata.reader.source.load import is_paper, read_document, read_snippet


def root(body, preamble=""):
    return f"\\documentclass{{article}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


PAPER = {
    "main.tex": root(r"\input{parts/one} \input parts/two", r"\usepackage{amsmath,defs}"),
    "defs.sty": r"\newcommand{\A}{\mathbf{A}}",
    "parts/one.tex": "\n$\\A$",
    "parts/two.tex": "$b$",
    "figure.tex": r"\documentclass{standalone}\begin{document}\end{document}",
}


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def pack(path, texts):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in texts.items():
                archive.writestr(name, text)
        return path
    with tarfile.open(path, "w" if path.suffix == ".tar" else "w:gz") as archive:
        for name, text in texts.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return path


@pytest.mark.parametrize("name", ["", "main.tex"])
def test_a_folder_or_its_root(tmp_path, name):
    document = read_document(write(tmp_path, PAPER) / name)
    assert (document.root, document.folder, document.notes) == ("main.tex", tmp_path, ())
    assert sound(document) == [r"\mathbf{A}", "b"]
    assert formulas(document)[0].location == ("parts/one.tex", 2, 2)
    assert set(document.texts) == set(PAPER) - {"figure.tex"}


@pytest.mark.parametrize("name", ["p.zip", "p.tar", "p.tar.gz", "p.tgz", "p.gz"])
@pytest.mark.parametrize("prefix", ["", "./", "top/"])
def test_an_archive_is_read_in_memory(tmp_path, name, prefix):
    members = {prefix + member: text for member, text in PAPER.items()}
    archive = pack(tmp_path / name, members | {"../up.tex": root(""), "__MACOSX/._main.tex": root("")})
    document = read_document(archive)
    assert (sound(document), document.folder) == ([r"\mathbf{A}", "b"], None)
    assert list(tmp_path.iterdir()) == [archive]


def test_a_single_gzipped_file(tmp_path):
    (tmp_path / "1234.5678.gz").write_bytes(gzip.compress(root("$a$").encode()))
    document = read_document(tmp_path / "1234.5678.gz")
    assert (document.root, sound(document)) == ("1234.5678.tex", ["a"])


def test_a_fragment_saved_on_windows(tmp_path):
    (tmp_path / "part.tex").write_bytes(b"\xef\xbb\xbfCaf\xe9 % no\r\n\r\n$a$\r\n")
    document = read_document(tmp_path / "part.tex")
    assert sentences(document) == ["Caf\ufffd", "$a$"]
    assert formulas(document)[0].location.first == 3


def test_imports_and_subfiles(tmp_path):
    part = r"\documentclass[../main.tex]{subfiles} junk \begin{document}$\x$\end{document} junk"
    texts = {
        "main.tex": root(r"\import{a/}{one}\subfile{s/part} $d$", r"\def\x{c}"),
        "a/one.tex": r"\input{two}\subimport{b/}{three}",
        "a/two.tex": "$a$",
        "a/b/three.tex": "$b$",
        "s/part.tex": part,
    }
    assert sentences(read_document(write(tmp_path, texts))) == ["$a$$b$$c$ $d$"]
    assert sentences(read_document(tmp_path / "s/part.tex")) == ["$c$"]


def test_a_style_gives_definitions_and_nothing_else(tmp_path):
    style = r"""\ProvidesPackage{venue} Stray text $x$ \begingroup \ifnum\@tempcnta>0
    \DeclareOption{bold}{\def\v{\mathbf{v}}}\fi \renewcommand{\vec}{\operatorname{vec}}
    \def\section{\@startsection{section}{1}{\z@}{-2ex}{1ex}{\bf}} \def\[{$$\@hook}
    \renewenvironment{proof}{\par\trivlist\item[Proof]}{\endtrivlist} \def\banner{\vbox{\hrule Venue 2031}}
    \renewenvironment{abstract}{\centerline{Abstract}}{} \def\maketitle{Under review}"""
    body = r"\maketitle\banner\section{One}\begin{proof}So \[\vec\v\]\end{proof}"
    document = read_document(write(tmp_path, {"venue.sty": style, "a.tex": root(body, r"\usepackage[bold]{venue}")}))
    assert (sentences(document), document.notes) == ([r"So [[\operatorname{vec}\mathbf{v}]]"], ())
    assert [block.kind for block in blocks_at(document, "So")] == ["section", "proof"]


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("absent", "was not found"),
        ("main", "includes itself"),
        ("data.csv", "is not a TeX source"),
        ("../outside", "outside the paper's folder"),
        ("ABSOLUTE", "outside the paper's folder"),
        ("link", "leads out of the paper's folder"),
        ("disguised", "not a TeX source"),
    ],
)
def test_a_file_that_is_left_out_is_a_note(tmp_path, target, cause):
    target = target.replace("ABSOLUTE", str(tmp_path / "outside.tex"))
    write(tmp_path, {"outside.tex": "$x$", "p/data.csv": "$x$", "p/main.tex": root(rf"\input{{{target}}} $a$")})
    (tmp_path / "p/link.tex").symlink_to(tmp_path / "outside.tex")
    (tmp_path / "p/disguised.tex").symlink_to(tmp_path / "p/data.csv")
    document = read_document(tmp_path / "p")
    (note,) = document.notes
    assert (sound(document), note.location) == (["a"], ("main.tex", 3, 3))
    assert cause in note.text


def test_a_named_root_may_reach_two_folders_up(tmp_path):
    body = r"\input{../near}\input{../../../far}"
    write(tmp_path, {"far.tex": "$x$", "a/b/near.tex": "$a$", "a/b/c/main.tex": root(body)})
    document = read_document(tmp_path / "a/b/c/main.tex")
    assert [formula.location.file for formula in formulas(document)] == ["../near.tex"]
    assert "outside" in document.notes[0].text


def test_a_snippet_opens_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"here.tex": "$x$"}))
    assert sound(read_snippet(r"\input{here} $a$")) == ["a"]


def test_files_that_include_each_other_many_times_stop(tmp_path):
    texts = {f"f{number}.tex": rf"\input{{f{number + 1}}}" * 3 + "%" * 5000 for number in range(18)}
    document = read_document(write(tmp_path, texts | {"main.tex": root(r"\input{f0} $a$")}))
    assert sound(document) == ["a"]
    assert any("limit of 5 MB" in note.text for note in document.notes)


@pytest.mark.parametrize(
    ("texts", "name", "message"),
    [
        ({}, "absent.tex", "no such file"),
        ({"part.tex": "% \\documentclass{article}"}, "", "no root"),
        ({"a.tex": root(""), "b/c.tex": root("")}, "", r"2 roots: a.tex, b/c.tex. Name one"),
        ({"paper.pdf": ""}, "paper.pdf", "not a .tex file"),
        ({"p.zip": "PK broken"}, "p.zip", "cannot be read"),
        ({"p.tar.gz": "broken"}, "p.tar.gz", "cannot be read"),
    ],
)
def test_no_paper(tmp_path, texts, name, message):
    with pytest.raises(SourceError, match=message) as raised:
        read_document(write(tmp_path, texts) / name)
    assert str(raised.value).startswith(str(tmp_path))


@pytest.mark.parametrize("name", ["p.zip", "p.tgz"])
@pytest.mark.parametrize("limit", ["MAX_ARCHIVE", "MAX_MEMBERS", "MAX_SOURCES", "MAX_TEXT"])
def test_an_archive_past_a_limit(tmp_path, monkeypatch, name, limit):
    monkeypatch.setattr(files, limit, 3)
    with pytest.raises(SourceError, match="the limit of"):
        read_document(pack(tmp_path / name, PAPER))


def test_a_small_archive_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_ARCHIVE", 100_000)
    with pytest.raises(SourceError, match="unpacks past"):
        read_document(pack(tmp_path / "p.tgz", PAPER | {f"{number}.png": "0" * 60_000 for number in range(3)}))


def test_is_paper(tmp_path):
    write(tmp_path, {"paper/main.tex": root(""), "specs/a.py": "", "specs/part.tex": "$a$"})
    names = ["paper", "a.TEX", "a.tar.gz", "specs", "specs/a.py"]
    assert [is_paper(tmp_path / name) for name in names] == [True, True, True, False, False]
