CREATE INDEX documents_tags ON documents USING gin (tags);
