"""The mesh and picture files that go to Studio's importer."""
