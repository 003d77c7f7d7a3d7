# Git histories with a planted change, for the tests of `pgboot bisect` and `pgboot watch`.
# shellcheck shell=bash

in_tree() {
    git -C "$TREE" -c user.name=test -c user.email=test@example.org -c gc.auto=0 "$@"
}

# add_commit SUBJECT
add_commit() {
    in_tree add -A
    in_tree commit -q --allow-empty -m "$1"
}

# Makes TREE a repository whose one commit is the source of the image's PostgreSQL.
import_postgres() {
    local musl
    TREE=$PWD/postgres
    mkdir "$TREE"
    musl=$("$TOP/scripts/package.sh" path musl)
    tar -xf "${musl%/*/*}"/downloads/postgresql-15_*.orig.tar.bz2 -C "$TREE" --strip-components=1
    # No commit changes what configure finds, and asking again would be half of each build.
    sed -i "s|^cache_file=/dev/null|cache_file='$PWD/config.cache'|" "$TREE/configure"
    in_tree init -q
    in_tree add -f .
    add_commit "Import PostgreSQL"
}

# plant_history C_FILE COMMAND...
# Adds 17 commits to the repository TREE, from the tag "good" to the tag "bad". The seventh to ninth
# do not compile, and two lie on a branch that is merged. At a place that SEED chooses, the command
# runs in the tree; CULPRIT is that commit.
plant_history() {
    local broken=$1 places=(2 3 4 5 11 12 13 14 16 17) place n
    shift
    RANDOM=${SEED:-1}
    place=${places[RANDOM % ${#places[@]}]}
    in_tree checkout -q -B trunk
    in_tree tag -f good
    for n in {1..17}; do
        case $n in
        7) echo '#error planted' >>"$TREE/$broken" ;;
        10) sed -i '$d' "$TREE/$broken" ;;
        12) in_tree checkout -q -B side ;;
        14) in_tree checkout -q trunk ;;
        15) in_tree merge -q --no-ff -m "Merge the side branch" side && continue ;;
        esac
        echo "$n" >"$TREE/step-$n.txt"
        ((n != place)) || (cd "$TREE" && "$@")
        add_commit "Take step $n"
        # shellcheck disable=SC2034
        ((n != place)) || CULPRIT=$(in_tree rev-parse HEAD)
    done
    in_tree tag -f bad
}

# answer FILTER    of the JSON in the file "answer"
answer() {
    jq -r "$1" answer
}
