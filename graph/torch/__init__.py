"""Networks imported from PyTorch modules."""
