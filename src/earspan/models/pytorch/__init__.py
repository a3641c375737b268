"""The model protocol on PyTorch, for a GPU. Only a device other than `cpu` imports it."""
