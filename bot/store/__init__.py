"""All SQL, written once for both engines; the engines; migrations; the job queue."""
