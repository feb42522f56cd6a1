"""The Python side of drover's hosts."""
