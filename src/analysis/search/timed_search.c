/* The search for timed runs, which allows for noise, outliers and drift. */
#include "analysis/search/search_method.h"

#include "analysis/search/boot_samples.h"
#include "analysis/search/posterior.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Boots of the bad end before "no difference". Six miss an intermittent change 1 time in 64. */
#define MIN_END_BOOTS 6
#define MAX_END_BOOTS 14
#define FRESH_BOOTS 3
#define DRIFT_EVERY 12
#define DRIFT_BOOTS 3

/*
 * The probability of a change that starts a search, and those of a suspect that start, continue and
 * finish its confirmation.
 */
#define START_SEARCH 0.9
#define START_CONFIRMING 0.8
#define KEEP_CONFIRMING 0.4
#define CONFIRMED 0.995
/* The probability of a further change: its prior, and the level below which it is dismissed. */
#define FURTHER_PRIOR 0.1
#define FURTHER_DISMISSED 0.3
/* The smallest share of the ends' difference that counts as a further change, or as a drift. */
#define MIN_SHARE 0.1

struct timed_search {
    struct search_limits limits;
    struct posterior posterior;
    struct boot_samples boots;
    size_t last; /* the bad end */

    bool ends_differ;
    double ends_noise;    /* when that was first seen */
    double change_chance; /* that there is one besides the confirmed ones */

    size_t drift_checked_at; /* the boot count when the good end was last checked for drift */
    size_t drifted_checks;   /* how many checks in a row have since seen it move */
    double drift;            /* a logarithm */

    struct confirm_set confirming; /* empty unless a suspect is being confirmed */
    size_t fresh_from;
    size_t suspect_merge; /* the last merge whose parents were suspected in its place */

    struct search_culprit culprits[FIT_MAX_CHANGES]; /* confirmed, in the order of discovery */
    double effects[FIT_MAX_CHANGES];
    size_t culprit_count;

    struct search_step step;
    enum search_end end;

    struct search_outcome outcome;
    struct search_culprit reported[FIT_MAX_CHANGES];
    size_t *suspects;
};

static const struct posterior_group *best_group(const struct timed_search *search)
{
    return &search->posterior.groups[search->posterior.best];
}

static double ends_gap(const struct timed_search *search)
{
    return boot_samples_median(&search->boots, search->last, 0, SEARCH_FIRST_BOOTS) -
           boot_samples_median(&search->boots, 0, 0, SEARCH_FIRST_BOOTS);
}

static bool exceeds_threshold(const struct timed_search *search, double effect)
{
    return fabs(expm1(effect)) >= search->limits.threshold;
}

/* A bit for each confirmed change that a measured node has. */
static unsigned known_changes(const struct timed_search *search, size_t node)
{
    unsigned changes = 0;
    for (size_t i = 0; i < search->culprit_count; i++)
        changes |= (unsigned)search->posterior.graph.contains[node][search->culprits[i].nodes[0]]
                   << i;
    return changes;
}

/* The fit with a further change in the suspect, or with none for NO_NODE. */
static struct fit fit_suspect(const struct timed_search *search, size_t suspect, bool only_ends)
{
    AUTO_FREE struct fit_boot *boots = xcalloc(search->boots.count, sizeof(*boots));
    struct fit_input input = {.boots = boots,
                              .known = search->effects,
                              .known_count = search->culprit_count,
                              .one_more = suspect != NO_NODE,
                              .drifting = search->drift != 0,
                              .min_noise = fmin(fmax(search->limits.threshold / 2, 1e-4), 0.01)};
    for (size_t i = 0; i < search->boots.count; i++) {
        size_t node = search->boots.items[i].node;
        bool counted =
            search->posterior.graph.contains[node] && posterior_covers(&search->posterior, node);
        if (only_ends ? node != 0 && node != search->last : !counted)
            continue;
        unsigned further = input.one_more && search->posterior.graph.contains[node][suspect];
        boots[input.boot_count++] =
            (struct fit_boot){search->boots.items[i].value,
                              known_changes(search, node) | further << search->culprit_count};
    }
    return fit_boots(&input);
}

static double chance_of(double likelihood, double against, double prior)
{
    return 1 / (1 + exp(against - likelihood) * (1 - prior) / prior);
}

static void update_posterior(struct timed_search *search)
{
    struct posterior *posterior = &search->posterior;
    double min = search->culprit_count ? MIN_SHARE * fabs(ends_gap(search)) : 0;
    for (size_t i = 0; i < posterior->group_count; i++) {
        struct fit *fit = &posterior->groups[i].fit;
        size_t first = posterior->groups[i].first;
        *fit = posterior_covers(posterior, first) ? fit_suspect(search, first, false)
                                                  : (struct fit){.likelihood = -INFINITY};
        if (search->culprit_count &&
            (fabs(fit->effect) < min || !exceeds_threshold(search, fit->effect)))
            fit->likelihood = -INFINITY;
    }
    for (size_t i = 0; i < search->culprit_count; i++)
        posterior->groups[posterior->group_of[search->culprits[i].nodes[0]]].fit.likelihood =
            -INFINITY;
    search->change_chance =
        chance_of(posterior_update(posterior), fit_suspect(search, NO_NODE, false).likelihood,
                  search->culprit_count ? FURTHER_PRIOR : 0.5);
}

/* These two return true, for "the step is decided". */
static bool set_step(struct timed_search *search, enum search_purpose purpose, size_t node)
{
    search->step.purpose = purpose;
    search->step.node = node;
    return true;
}

static bool finish(struct timed_search *search, enum search_end end)
{
    search->end = end;
    return set_step(search, SEARCH_DONE, 0);
}

static bool measure_an_end(struct timed_search *search)
{
    bool bad = boot_samples_count(&search->boots, search->last, 0) <
               boot_samples_count(&search->boots, 0, 0);
    return set_step(search, SEARCH_ENDS, bad ? search->last : 0);
}

static bool ends_are_exhausted(const struct timed_search *search)
{
    return boot_samples_count(&search->boots, search->last, 0) >= MAX_END_BOOTS;
}

/* One far-off boot of the bad end may be an outlier, or the sign of an intermittent change. */
static bool bad_end_has_outlier(const struct timed_search *search, double noise)
{
    double centre = boot_samples_median(&search->boots, search->last, 0, SIZE_MAX);
    for (size_t i = 0; i < search->boots.count; i++) {
        double off = search->boots.items[i].value - centre;
        if (search->boots.items[i].node == search->last && fabs(off) > 4 * noise &&
            exceeds_threshold(search, off))
            return true;
    }
    return false;
}

static bool check_ends(struct timed_search *search)
{
    if (search->culprit_count || (search->ends_differ && search->change_chance > 0.5))
        return false;
    struct fit apart = fit_suspect(search, search->last, true);
    struct fit alike = fit_suspect(search, NO_NODE, true);
    double chance = chance_of(apart.likelihood, alike.likelihood, 0.5);
    size_t boots = boot_samples_count(&search->boots, search->last, 0);
    double error = apart.noise * sqrt(2 / (double)boots);
    double min = copysign(fmax(fabs(apart.effect) - error, 0), apart.effect);
    double max = copysign(fabs(apart.effect) + 2 * error, apart.effect);

    bool exhausted = ends_are_exhausted(search);
    if (!search->ends_differ)
        search->ends_noise = apart.noise;
    bool doubted = search->ends_differ && !exhausted;
    search->ends_differ =
        chance >= START_SEARCH && exceeds_threshold(search, exhausted ? apart.effect : min);
    if (search->ends_differ)
        return doubted && measure_an_end(search);
    bool small = !exceeds_threshold(search, max);
    if (exhausted || (boots >= MIN_END_BOOTS && (small || chance < 0.15) &&
                      !bad_end_has_outlier(search, fmin(apart.noise, alike.noise))))
        return finish(search, SEARCH_NO_DIFFERENCE);
    return small ? set_step(search, SEARCH_ENDS, search->last) : measure_an_end(search);
}

/* Evaluates the latest boot, which is a drift check of the good end. */
static void note_drift(struct timed_search *search)
{
    double first = boot_samples_median(&search->boots, 0, 0, SEARCH_FIRST_BOOTS);
    size_t from = search->boots.count - 1 - search->drifted_checks;
    double off = search->boots.items[search->boots.count - 1].value - first - search->drift;
    bool same_way = off * (search->boots.items[from].value - first - search->drift) > 0;
    /* A drift passes for noise in the fit; but the ends' few boots may have agreed by luck. */
    double noise = fmin(best_group(search)->fit.noise, 1.5 * search->ends_noise);
    bool drifted = same_way && fabs(off) > 3 * noise && exceeds_threshold(search, off) &&
                   fabs(off) >= MIN_SHARE * fabs(ends_gap(search));
    if (drifted && ++search->drifted_checks < DRIFT_BOOTS)
        return;
    if (drifted)
        search->drift = boot_samples_median(&search->boots, 0, from, SIZE_MAX) - first;
    search->drifted_checks = 0;
    search->drift_checked_at = search->boots.count;
}

static bool check_drift(struct timed_search *search)
{
    double change = fmax(fabs(ends_gap(search)), fabs(best_group(search)->fit.effect));
    if (fabs(search->drift) > 0.75 * change)
        return finish(search, SEARCH_DRIFTED);
    /* A confirmation alternates between its nodes, so drift affects them equally. */
    bool due =
        search->boots.count >= search->drift_checked_at + DRIFT_EVERY && !search->confirming.count;
    return (due || search->drifted_checks) && set_step(search, SEARCH_DRIFT, 0);
}

/* When the culprits so far explain the ends' difference, the search is over. */
static bool check_rest(struct timed_search *search)
{
    if (!search->culprit_count || search->change_chance >= START_SEARCH)
        return false;
    if (search->change_chance < FURTHER_DISMISSED || ends_are_exhausted(search))
        return finish(search, SEARCH_FOUND);
    return measure_an_end(search);
}

/* The nodes of the groups with at least this chance. The caller frees them. */
static struct search_culprit list_suspects(const struct timed_search *search, double min)
{
    const struct posterior *posterior = &search->posterior;
    struct search_culprit culprit = {0};
    for (size_t i = 1; i <= search->last; i++)
        if (posterior->groups[posterior->group_of[i]].chance >= min)
            *ARRAY_PUSH(culprit.nodes, culprit.node_count) = i;
    return culprit;
}

/* The fresh boots of the suspect against one of the other nodes of the confirm set. */
static struct search_effect fresh_effect(const struct timed_search *search, size_t node_to_confirm)
{
    const struct fit *fit = &best_group(search)->fit;
    return boot_samples_effect(&search->boots, search->confirming.nodes[node_to_confirm],
                               search->confirming.nodes[0], search->fresh_from,
                               fit->intermittent ? INFINITY : 6 * fit->noise);
}

/* Whether the suspect differs from each parent, as it should; *effect is against the first. */
static bool effect_is_confirmed(const struct timed_search *search, struct search_effect *effect)
{
    const struct confirm_set *confirming = &search->confirming;
    for (size_t i = 0; i < confirming->count; i++)
        if (boot_samples_count(&search->boots, confirming->nodes[i], search->fresh_from) <
            FRESH_BOOTS)
            return false;
    bool compared = false;
    for (size_t i = confirming->count; i-- > 1;) {
        /* Against a parent that lacks an earlier culprit, the two changes would be mixed up. */
        if (known_changes(search, confirming->nodes[i]) !=
                known_changes(search, confirming->nodes[0]) &&
            (compared || i > 1))
            continue;
        *effect = fresh_effect(search, i);
        compared = true;
        if (!(best_group(search)->fit.effect > 0 ? effect->low > 0 : effect->high < 0))
            return false;
    }
    return compared;
}

/*
 * Where two changes first meet, the merge differs from each parent without being a culprit. Then
 * all parents also differ from the good end, by more than the known culprits explain.
 */
static bool only_joins_changes(const struct timed_search *search)
{
    const struct confirm_set *confirming = &search->confirming;
    const struct fit *fit = &best_group(search)->fit;
    if (confirming->count <= 2 || confirming->nodes[0] == search->suspect_merge)
        return false;
    for (size_t i = 1; i < confirming->count; i++) {
        double off = boot_samples_median(&search->boots, confirming->nodes[i], search->fresh_from,
                                         SIZE_MAX) -
                     boot_samples_median(&search->boots, 0, 0, SIZE_MAX);
        for (size_t known = 0; known < search->culprit_count; known++)
            off -=
                search->effects[known] * (known_changes(search, confirming->nodes[i]) >> known & 1);
        if (off / fit->effect < MIN_SHARE || !exceeds_threshold(search, off))
            return false;
    }
    return true;
}

/* Returns whether the confirmation ended, with a culprit or by moving to a merge's first parent. */
static bool finish_confirming(struct timed_search *search)
{
    struct search_effect effect;
    if (best_group(search)->chance * search->change_chance < CONFIRMED ||
        !effect_is_confirmed(search, &effect))
        return false;
    if (only_joins_changes(search)) {
        search->suspect_merge = search->confirming.nodes[0];
        search->posterior.scope = search->confirming.nodes[1];
    } else {
        struct search_culprit *culprit = &search->culprits[search->culprit_count];
        *culprit = list_suspects(search, CONFIRMED);
        culprit->confirmed = true;
        culprit->effect = effect;
        search->effects[search->culprit_count++] = log1p(effect.change);
        search->posterior.scope = search->last;
    }
    search->confirming = (struct confirm_set){0};
    return true;
}

/* Starts, keeps or drops the best group's confirmation. Without one, returns the node to try. */
static size_t update_confirming(struct timed_search *search)
{
    struct posterior *posterior = &search->posterior;
    size_t node = posterior_choose(posterior);
    double chance = best_group(search)->chance;
    bool ready = node == NO_NODE || chance >= START_CONFIRMING;
    bool splits = !posterior->graph.contains[node] &&
                  posterior->group_of[node] == posterior->best && best_group(search)->size > 1;
    struct confirm_set confirming = {0};
    if (!splits && (ready || (search->confirming.count && chance >= KEEP_CONFIRMING))) {
        size_t splitter = posterior_splitter(posterior);
        if (splitter == NO_NODE)
            confirming = posterior_confirm_set(posterior);
        else if (ready)
            node = splitter;
    }
    if (memcmp(&confirming, &search->confirming, sizeof(confirming)) != 0) {
        search->confirming = ready ? confirming : (struct confirm_set){0};
        search->fresh_from = search->boots.count;
    }
    return node;
}

static bool next_to_confirm(struct timed_search *search)
{
    const struct confirm_set *confirming = &search->confirming;
    size_t next = confirming->nodes[0];
    for (size_t i = 1; i < confirming->count; i++)
        if (boot_samples_count(&search->boots, confirming->nodes[i], search->fresh_from) <=
            boot_samples_count(&search->boots, next, search->fresh_from))
            next = confirming->nodes[i];
    bool in_doubt = boot_samples_count(&search->boots, next, search->fresh_from) >= FRESH_BOOTS &&
                    best_group(search)->chance < CONFIRMED;
    size_t other = in_doubt ? posterior_tiebreaker(&search->posterior, confirming) : NO_NODE;
    return other != NO_NODE ? set_step(search, SEARCH_NARROW, other)
                            : set_step(search, SEARCH_CONFIRM, next);
}

static bool decide(struct timed_search *search)
{
    for (;;) {
        update_posterior(search);
        if (search->posterior.scope != search->last && search->change_chance < START_SEARCH) {
            search->posterior.scope = search->last;
            continue;
        }
        if (search->drifted_checks)
            return check_drift(search);
        if (check_ends(search) || check_rest(search))
            return true;
        size_t node = update_confirming(search);
        if (check_drift(search))
            return true;
        if (!search->confirming.count)
            return set_step(search, SEARCH_NARROW, node);
        if (!finish_confirming(search))
            return next_to_confirm(search);
        if (search->posterior.scope != search->last)
            continue;
        /* After an intermittent change, a further one cannot be distinguished from it. */
        if (best_group(search)->fit.intermittent || search->culprit_count == FIT_MAX_CHANGES)
            return finish(search, SEARCH_FOUND);
    }
}

static size_t estimate_boots_left(const struct timed_search *search)
{
    double bits = fmax(fit_bits_per_boot(&best_group(search)->fit), 0.1);
    double fresh = 2 * FRESH_BOOTS / sqrt(bits);
    if (search->confirming.count)
        return (size_t)fmax(fresh - (double)(search->boots.count - search->fresh_from), 1);
    return (size_t)lround(posterior_entropy(&search->posterior) / bits * (1 + 1.0 / DRIFT_EVERY) +
                          fresh);
}

static void advance(struct timed_search *search)
{
    search->step = (struct search_step){.candidates_left = search->last};
    if (MIN_OF(boot_samples_count(&search->boots, 0, 0),
               boot_samples_count(&search->boots, search->last, 0)) < SEARCH_FIRST_BOOTS) {
        search->step.boots_left = (size_t)log2((double)search->last) + 4 * SEARCH_FIRST_BOOTS;
        measure_an_end(search);
        return;
    }
    decide(search);
    if (search->step.purpose == SEARCH_DONE)
        return;
    search->step.candidates_left = posterior_candidates(&search->posterior);
    search->step.boots_left = estimate_boots_left(search);
    /* Here and not in search_predict(), which a replay does not call. */
    if (search->step.purpose == SEARCH_NARROW)
        posterior_plan_after(&search->posterior, search->step.node);
}

static void *start(const struct search_node *nodes, size_t count, struct search_limits limits)
{
    struct timed_search *search = xcalloc(1, sizeof(*search));
    search->limits = limits;
    search->last = count - 1;
    posterior_init(&search->posterior, nodes, count);
    advance(search);
    return search;
}

static void release(void *state)
{
    struct timed_search *search = state;
    for (size_t i = 0; i < search->culprit_count; i++)
        free(search->culprits[i].nodes);
    posterior_free(&search->posterior);
    free(search->suspects);
    free(search->boots.items);
    free(search);
}

static struct search_step next_step(const void *state)
{
    return ((const struct timed_search *)state)->step;
}

static void observe(void *state, size_t node, double value)
{
    struct timed_search *search = state;
    *ARRAY_PUSH(search->boots.items, search->boots.count) = (struct boot_sample){node, log(value)};
    posterior_measure(&search->posterior, node);
    if (node == 0 && search->step.purpose == SEARCH_DRIFT)
        note_drift(search);
    else if (!search->ends_differ)
        search->drift_checked_at = search->boots.count;
    advance(search);
}

static void skip(void *state, size_t node)
{
    struct timed_search *search = state;
    posterior_skip(&search->posterior, node);
    advance(search);
}

static size_t predict(void *state, size_t nodes[2])
{
    struct timed_search *search = state;
    if (!search->ends_differ)
        return 0;
    const struct posterior *posterior = &search->posterior;
    const size_t *likely = search->confirming.count ? search->confirming.nodes : posterior->planned;
    size_t likely_count =
        search->confirming.count ? search->confirming.count : COUNT_OF(posterior->planned);
    size_t count = 0;
    for (size_t i = 0; i < likely_count && count < 2; i++)
        if (likely[i] != search->step.node && !posterior->graph.contains[likely[i]] &&
            (!count || likely[i] != nodes[0]))
            nodes[count++] = likely[i];
    return count;
}

static struct search_outcome *outcome(void *state)
{
    struct timed_search *search = state;
    struct search_outcome *outcome = &search->outcome;
    *outcome = (struct search_outcome){
        .end = search->step.purpose == SEARCH_DONE ? search->end : SEARCH_GAVE_UP,
        .ends = boot_samples_effect(&search->boots, 0, search->last, 0, INFINITY),
        .culprits = search->reported,
        .culprit_count = search->culprit_count,
        .drift = expm1(search->drift)};
    memcpy(search->reported, search->culprits, sizeof(search->reported));
    if (outcome->end == SEARCH_GAVE_UP && search->ends_differ &&
        search->change_chance >= START_SEARCH) {
        struct search_culprit rest = list_suspects(search, best_group(search)->chance / 50);
        free(search->suspects);
        search->suspects = rest.nodes;
        search->reported[outcome->culprit_count++] = rest;
    }
    return outcome;
}

const struct search_method timed_search_method = {start, release, next_step, observe,
                                                  skip,  predict, outcome};
