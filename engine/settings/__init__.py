"""Parts of a Study that belong to one view each. Plain and frozen, like the Study."""
