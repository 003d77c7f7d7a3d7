CREATE TABLE regions (id int PRIMARY KEY, name text NOT NULL);
COPY regions FROM 'regions.csv' (FORMAT csv, HEADER);
