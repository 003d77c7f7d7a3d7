// The JSON that src/report/html*.c puts into the page. Changes are fractions, and null is unknown.

type Verdict = "slower" | "faster" | "lower" | "higher" | "same" | "unsure";

/** A geometric mean with its 95% interval, or one of two clusters. */
interface Level {
    value: number;
    low: number | null;
    high: number | null;
    n: number;
}

/** Values in equal slices of a run. */
interface Timeline {
    /** An index into ReportData.timelines. */
    kind: number;
    seconds: number;
    values: (number | null)[];
}

/** The runs of one side in one configuration. */
interface Group {
    /** For each axis, an index into its values. */
    at: number[];
    levels: Level[];
    /** The metric of each run, by boot. */
    runs: number[][];
    /** A change from a neighbouring group that is worth a label. */
    step?: { from: number; change: number };
    latency?: { percentile: number; levels: Level[] }[];
    timelines?: Timeline[];
    /** Indexes into ReportData.frames, each with the samples that ended there. */
    profile?: [number, number][];
}

interface Comparison {
    /** Indexes into ReportData.groups. */
    baseline: number;
    candidate: number;
    n: [number, number];
    paired: boolean;
    change: number;
    low: number | null;
    high: number | null;
    verdict: Verdict;
    more_boots: number;
    too_few_boots: boolean;
}

interface Finding {
    kind: string;
    text: string;
    /** Indexes into ReportData.groups; none if it is about all. */
    groups: number[];
}

/** One sampled metric on the baseline and the candidate, formatted. */
interface MetricDiff {
    topic: string;
    label: string;
    per_transaction: boolean;
    values: string[];
    change: string;
    changed: boolean;
    cause: boolean;
}

interface Explanation {
    /** Baseline and candidate; the same group twice if there is only one side. */
    sides: { group: number; bottleneck: string | null; separator: string | null }[];
    conclusion: string;
    warnings: string[];
    ranking: { text: string; cause: boolean }[];
    metrics: MetricDiff[];
    functions: { name: string; self: (number | null)[]; inclusive: (number | null)[] }[];
    counts: Counts | null;
    /** Of each statement whose plan differs. */
    plans: Record<"baseline" | "candidate", Plan>[];
}

interface Plan {
    source: string;
    plan: string;
    runs: number;
    of_runs: number;
}

/** Instructions per transaction. Each pair is baseline and candidate. */
interface Counts {
    total: number[];
    parts: Record<string, { values: (number | null)[]; changed: boolean }>;
    functions: { name: string; where: string; values: number[] }[];
    /** The sum of the functions that are not listed. */
    rest?: { functions: number; values: number[] };
}

interface Differences {
    sides: [number, number];
    /** There are fewer rows if there are very many that are not known to matter. */
    count: number;
    rows: [
        name: string,
        baseline: string | null,
        candidate: string | null,
        matters: boolean,
        topic: string,
    ][];
}

type FailedBoot = Record<
    | "boot"
    | "kernel"
    | "cmdline"
    | "round"
    | "status"
    | "error"
    | "console"
    | "server_log"
    | "pooler_log",
    string
>;

interface Source {
    path: string;
    experiment: string | null;
    box: string | null;
}

interface ReportData {
    version: 1;
    title: string;
    note: string;
    metric: string;
    quantity: string;
    unit: string;
    higher_is_better: boolean | null;
    baseline: string;
    threshold: number;
    emulated: boolean;
    counted: boolean;
    /** What such figures cannot show. */
    caveat: string | null;
    /** 0 for a table that names none. */
    boots: number;
    summary: string;
    findings: Finding[];
    warnings: string[];

    /** The first is the one that is compared. */
    axes: { name: string; values: string[] }[];
    groups: Group[];
    comparisons: Comparison[];
    explanations: Explanation[];
    /** How many comparisons were beyond the limit on explanations. */
    unexplained: number;
    percentiles: string[];
    timelines: { title: string; unit: string }[];
    functions: string[];
    /** The tree of calls in all profiles. The first is its root. */
    frames: [caller: number, name: number][];

    ran: Partial<Record<"Workload" | "Query" | "PostgreSQL" | "Kernel" | "Machine", string>>;
    settings: [name: string, value: string][];
    machines: string[];
    differences: Differences[];
    /** Whether a lack of differences means that there are none. */
    facts_compared: boolean;
    failed_boots: FailedBoot[];
    failed_boot_count: number;
    left_out: { settings: string; status: string; error: string; runs: number }[];
    hashes: [kind: string, name: string, detail: string, sha256: string][];
    sources: Source[];
}
