"""Where settings come from, and how a fault is traced back there."""
