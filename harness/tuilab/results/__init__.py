"""What a case leaves behind, how it is stored, and how two results compare."""
