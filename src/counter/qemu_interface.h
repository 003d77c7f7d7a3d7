/*
 * The few functions of QEMU's plugin interface that the counter uses. QEMU loads a plugin only if
 * it knows its version of the interface, so the counter is built once for each INTERFACE:
 * 1 for QEMU before 9.0, 2 from then on, and 7 from 11.1.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef INTERFACE
#define INTERFACE 1
#endif

#define EXPORTED __attribute__((visibility("default")))
#define USES_NO_REGISTERS 0
#define LOADS_AND_STORES 3

struct qemu_block;
struct qemu_instruction;

EXPORTED extern int qemu_plugin_version;
EXPORTED int qemu_plugin_install(uint64_t plugin, const void *about_qemu, int argc, char **argv);

#if INTERFACE < 7
typedef void translation_hook(uint64_t plugin, struct qemu_block *block);
typedef void reset_hook(uint64_t plugin);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, translation_hook *hook);
void qemu_plugin_reset(uint64_t plugin, reset_hook *hook);
#else
typedef void translation_hook(struct qemu_block *block, void *context);
typedef void reset_hook(void *context);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, translation_hook *hook, void *context);
void qemu_plugin_reset(uint64_t plugin, reset_hook *hook, void *context);
#endif

typedef void execution_hook(unsigned cpu, void *context);
typedef void access_hook(unsigned cpu, uint32_t access, uint64_t address, void *context);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, execution_hook *hook,
                                          int registers, void *context);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_instruction *instruction, access_hook *hook,
                                      int registers, int accesses, void *context);

size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
/* Where QEMU has the instruction in its own memory; NULL if it is not in the guest's RAM. */
void *qemu_plugin_insn_haddr(const struct qemu_instruction *instruction);
bool qemu_plugin_mem_is_store(uint32_t access);
