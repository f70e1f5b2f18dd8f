"""The functions that a spec calls. Each builds nodes, and most are definitions in terms of the primitives."""
