SELECT aid, abalance FROM pgbench_accounts ORDER BY aid LIMIT 100;
