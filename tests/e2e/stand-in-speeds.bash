# Stand-in kernels that each have a speed on the stand-in box. Load box.bash and history.bash too.
# shellcheck shell=bash

# A kernel's release ends in its tps, unless lab/speeds has the release. 2% of noise comes on top.
use_stand_ins() {
    export PGBOOT_CACHE=$PWD/cache
    touch lab/speeds
    write_box "attempts = 1" "$(actor_console)" "$(actor_power)" "end = off"
    cat >lab/tps <<'END'
#!/bin/bash
release=$(grep -o 'expected_release=[^ ]*' job | cut -d= -f2)
tps=$(awk -v release="$release" '$1 == release { print $2 }' speeds)
tps=${tps:-${release##*-}}
# The change shows only with several clients.
[[ $1 != *set.clients=1\ * && $1 != *set.clients=1 ]] || tps=1000
RANDOM=$(wc -l <history)
echo $((tps * (980 + RANDOM % 41) / 1000))
END
    chmod +x lab/tps
}

# A tree whose kernels have the tps in its file "tps", or 600 with the option SLOW.
make_tree() {
    export TREE=$PWD/linux
    mkdir -p linux/arch/x86
    cp "$TOP/tests/e2e/stand-in-bzimage.sh" linux/arch/x86/
    touch linux/Kconfig linux/main.c
    echo 1000 >linux/tps
    sed 's/^    /\t/' >linux/Makefile <<'END'
GRANT = { printf 'CONFIG_%s=y\n' INIT_ENV_ARG_LIMIT HAS_IOMEM MMU X86_64; cat $(1); } >$(O)/new && mv $(O)/new $(O)/.config
allnoconfig:
    $(call GRANT,$(KCONFIG_ALLCONFIG))
oldconfig:
    $(call GRANT,$(O)/.config)
bzImage:
    $(CC) -fsyntax-only main.c
    mkdir -p $(O)/arch/x86/boot
    EXTRA="$$(ls)" arch/x86/stand-in-bzimage.sh >$(O)/arch/x86/boot/bzImage \
        9.1.0-$$(grep -q '^CONFIG_SLOW=y' $(O)/.config && echo 600 || cat tps)
END
    in_tree init -q
    add_commit "Start"
    printf '[run]\nduration = 1s\n' >x.ini
}
