"""PostgreSQL, for several machines. Only this package imports its driver."""
