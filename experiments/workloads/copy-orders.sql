COPY orders FROM '/files/orders.csv' (FORMAT csv);
CHECKPOINT;
