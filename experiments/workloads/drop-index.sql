DROP INDEX IF EXISTS documents_tags;
