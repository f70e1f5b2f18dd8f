"""The trusted checker: it alone turns a point or a certificate into a verdict, and it imports no search."""
