# The extension module of the torch.compile backend.
