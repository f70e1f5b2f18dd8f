"""Networks imported from PyTorch modules. Only `from_torch`, when it is called, imports PyTorch."""
