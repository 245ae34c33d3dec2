"""The folder of Parquet tables: its layout, schemas and files."""
