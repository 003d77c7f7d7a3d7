/* Finds the SELECT statements of a psql script, and the files that it reads and writes. No I/O. */
#pragma once

#include "util/strings.h"

/* Positions are offsets in the script's text, and lines count from 1. */
struct psql_select {
    size_t start;
    size_t end;  /* before what sends it: a semicolon, or a command such as \gset */
    size_t sent; /* after that; equal to end if only the end of the script sends it */
    size_t line;
};

struct psql_file {
    enum psql_use {
        PSQL_INCLUDE,          /* \i */
        PSQL_INCLUDE_RELATIVE, /* \ir */
        PSQL_READ,             /* COPY FROM */
        PSQL_WRITE,            /* COPY TO, \o and the like */
    } use;
    char *path; /* one that depends on a variable is not listed */
    size_t line;
};

/* Owns its members. */
struct psql_script {
    struct psql_select *selects;
    size_t select_count;
    struct psql_file *files;
    size_t file_count;
    bool has_commands;  /* anything but blanks and comments */
    bool runs_programs; /* which may create any file */
};

/* It never fails: psql and the server report what is wrong with a script. */
struct psql_script psql_script_scan(const char *text);
void psql_script_free(struct psql_script *script);

/* The folder in which the guest runs the user's psql scripts. */
#define PSQL_FOLDER "/files"

/*
 * Where a user's file is in that folder: at its path if that leads down from the experiment, and
 * otherwise under its last name. It points into name.
 */
const char *psql_script_place(const char *name);
/*
 * Which of the carried files a script means, or NULL. Each of those is also under its last name.
 * script is the name of the one that asks.
 */
const char *psql_script_find(const struct strings *carried, const char *script,
                             const struct psql_file *file);
