#!/bin/sh
# Makes a data directory whose bytes depend on the PostgreSQL build alone, and makes it small.
# Usage: template.sh INSTALLATION TEMPLATE    from the recipe
set -eu

view=$HOME/view
GUEST_DYNAMIC=yes $CC -O2 -D_GNU_SOURCE -fPIC -shared "$SUPPORT/frozen.c" -o "$HOME/frozen.so"
sh "$SUPPORT/host-view.sh" "$1" "$GUEST_SYSROOT/lib/libc.so" "$view" "$HOME/frozen.so"

# With no PATH there is no `locale -a`, whose answer would become collations.
mkdir -p "$2"
env -i PATH=/nonexistent TZ=UTC "$view/bin/initdb" -U postgres -A trust -E UTF8 --locale=C -N "$2"
# This trades initdb's WAL for a segment that holds one checkpoint.
env -i "$view"/bin/pg_reset* "$2"

cd "$2"
# init writes its own settings, and these reflect the host's limits.
rm -f postgresql.conf pg_stat/*
if [ -d pg_wal ]; then
    perl -0777 -pi -e 's/\0+\z//' pg_wal/0*
fi

# The three databases are nearly the same.
for file in base/*/*; do
    first=base/1/${file##*/}
    if [ "$file" != "$first" ] && [ -s "$file" ] && cmp -s "$file" "$first"; then
        ln -sf "../1/${file##*/}" "$file"
    fi
done
chmod -R u=rwX,go=rX .
