"""Training runs: experiments, and statements tried along a run."""
