"""Models: the protocol, the catalogue, tokenizers, the cache and the runtimes."""
