COPY (SELECT 1) TO PROGRAM 'dd if=/dev/zero of=/dev/null bs=450M count=1';
