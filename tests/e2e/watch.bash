# What the tests of `pgboot watch` share. Load box.bash, history.bash and stand-in-speeds.bash too.
# shellcheck shell=bash

# The stand-in for sendmail appends each mail to the file "mails", unless the file "refuse" exists.
use_mailer() {
    printf '#!/bin/sh\n! test -e refuse && cat >>mails\n' >mailer
    chmod +x mailer
    touch mails
}

# use_watch    the box, the mailer and an experiment; every kernel has exactly its speed
use_watch() {
    use_stand_ins
    # shellcheck disable=SC2016
    sed -i 's/^echo .*/echo "$tps"/' lab/tps
    use_mailer
    printf '[run]\nduration = 1s\nboots = 3\nclients = 8\n' >x.ini
}

# watch OPTION...
watch() {
    pgboot watch x.ini -o dir --box box.ini --notify ./mailer --to list@example.org "$@"
}

# release TAG TPS    a commit that sets the speed, and one after it with the tag
release() {
    echo "$2" >"$TREE/tps"
    add_commit "Run at $2"
    # shellcheck disable=SC2034
    CULPRIT=$(in_tree rev-parse HEAD)
    echo "$1" >"$TREE/$1.txt"
    add_commit "Release $1"
    in_tree tag -a -m "$1" "$1"
}

# drop RELEASE TPS    puts a kernel into the folder "drop"
drop() {
    mkdir -p drop
    echo "$1 $2" >>lab/speeds
    "$TOP/tests/e2e/stand-in-bzimage.sh" "$1" >"drop/bzImage-$1"
}

# headers NAME    prints that header of each mail, as a mail program reads it
headers() {
    /usr/bin/python3 - "$1" <<'END'
import email, email.policy, re, sys
for text in re.split(r"^(?=To: )", open("mails").read(), flags=re.M)[1:]:
    mail = email.message_from_string(text, policy=email.policy.strict)
    print(mail.get(sys.argv[1], "none").strip())
END
}

# The mails on one line, since their text is wrapped.
mail_text() {
    tr -s '\n ' '  ' <mails
}

boots_so_far() {
    wc -l <lab/history
}

# Prints each candidate's state.
states() {
    sed -sn '2s/.*state=//p' dir/candidates/*/candidate | xargs
}

cached_kernels() {
    pgboot cache list --kind kernel --format json 2>/dev/null | jq length
}

# Fails unless each link of the index leads to a file.
check_links() {
    local link
    grep -o 'href="candidates[^"]*' dir/index.html | cut -d'"' -f2 >links
    test -s links
    while read -r link; do
        test -s "dir/$link" || { echo "no file for $link" >&2 && return 1; }
    done <links
}
