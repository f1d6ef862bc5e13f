"""The database layer: SQL shared by both engines, the engines, migrations and the job queue."""
