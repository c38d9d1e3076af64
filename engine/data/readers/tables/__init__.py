"""Tables as people type them: text or a sheet → a Grid of cells → its Layout → a Variable per column."""
