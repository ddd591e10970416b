"""glTF 2.0: its JSON as typed records, the GLB container, and the buffers and accessors behind them."""
