COPY (SELECT n, name, n % 1000 / 10.0
      FROM generate_series(1, 50000 * :scale) n JOIN regions ON id = n % 4)
TO '/files/orders.csv' (FORMAT csv);
