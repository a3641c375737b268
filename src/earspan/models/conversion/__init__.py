"""From a published checkpoint to packed weights. Imported only when a model is first used."""
