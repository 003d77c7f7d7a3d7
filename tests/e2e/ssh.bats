#!/usr/bin/env bats
# What kind = ssh does without a machine. tests/slow/ssh.bats has one.

load helpers
load kernel
load kernel-packages

@test "network drivers get an archive of their own, which an entry can gain and keep its id" {
    installed root 5.4.9
    pgboot kernel import root --name mine
    id=$(fact mine id)
    archive=$(dirname "$(fact mine image)")/modules-network.cpio.gz
    [[ ! -e $archive ]]

    drivers=root/lib/modules/5.4.9/kernel/drivers
    module $drivers/net/igb.ko 5.4.9 depends=dca
    module $drivers/dca/dca.ko 5.4.9
    module $drivers/net/ne2k-pci.ko 5.4.9
    pgboot kernel import root --name mine
    equals "$(fact mine id)" "$id"
    equals "$(gzip -dc "$archive" | cpio --quiet -t | sed -n 's|.*/\(.*\)\.ko$|\1|p' | sort | xargs)" \
        "crc-thing dca ext4 helper hpsa igb jbd2"

    PGBOOT_CACHE=$PWD/other pgboot kernel import "${archive%/*}"
    cmp "$archive" "other/v1/kernel/entries/$id/modules-network.cpio.gz"
}

@test "a kernel that is built for such a box gets kexec and the network drivers" {
    make_tree
    echo "modules:" >>linux/Makefile
    printf '%s\n' "[box]" "host = root@box7" "architecture = x86-64" "ssh_options = -F none -o ProxyCommand=false" >box.ini
    echo CONFIG_X86_64=y >x86.config
    printf '%s\n' "[kernel mine]" "source = linux" "fragment = x86.config" "[run]" "kernel = mine" >x.ini
    run -1 pgboot run x.ini --box box.ini -o results
    contains "$output" "cannot reach root@box7"
    grep -qx CONFIG_KEXEC_FILE=y "$PGBOOT_CACHE"/v1/kernel/entries/*/config
    grep -qx CONFIG_VIRTIO_NET=m "$PGBOOT_CACHE"/v1/kernel/entries/*/config
    run -1 grep -r box7 results/box.ini results/campaign
}
