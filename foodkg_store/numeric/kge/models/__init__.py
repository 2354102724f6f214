"""One file to a model, each defining `MODEL`; `kge.registry` lists them."""
