"""Number theory shared by the schemes. It knows nothing of keys or encodings."""
