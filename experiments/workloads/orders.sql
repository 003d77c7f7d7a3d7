\i regions.sql
CREATE TABLE orders (id int, region text, amount numeric);
