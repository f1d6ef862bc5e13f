"""The PostgreSQL engine, for several machines. Only this package imports its driver."""
