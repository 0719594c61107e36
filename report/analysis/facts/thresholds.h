/* Every number that a verdict depends on. The rules that use them are in docs/reference/. */
#ifndef REPORT_ANALYSIS_FACTS_THRESHOLDS_H
#define REPORT_ANALYSIS_FACTS_THRESHOLDS_H

enum {
    /* The fewest repeats that can be growth. Two may be a train and an eval mode, but a third that
     * is barely used is a loop. */
    FEW_REPEATS = 3,

    /* The repeats needed when each one closes its session. Stages of training may do that and
     * restore a checkpoint, but there are only two or three. */
    FEW_RESTARTS = 4,

    /* The repeats needed when each one serves many runs. Programs have fewer stages than this. */
    ENOUGH_REPEATS = 10,

    /* The repeats needed when the job has not ended well, and so might yet have settled. It is more
     * than the sixteen towers of a multi-GPU model. */
    ENOUGH_REPEATS_SO_FAR = 20,

    /* The number of builds of one function that is suspect. It is more shapes than a model has
     * sizes of layer, or than anyone pads to. */
    MANY_BUILDS = 20,

    /* The repeats that are an error even if they then stop. No set-up has so many steps of one
     * kind, and by now the cost is real. */
    VERY_MANY_REPEATS = 64,

    /* The factor by which one long sweep must multiply a graph to be growth. A sweep over a model's
     * variables or layers adds about the model's size at most, so a larger one is over data. */
    SWEEP_GROWTH_FACTOR = 4,

    /* The bytes of new constants per repeat that no stage needs, however many runs it serves. */
    MUCH_DATA_PER_REPEAT = 1000 * 1000,

    /* A loop persists if one in this many of its repeats is in the second half of its time. A
     * steady loop has half of them there, and one that settles has none. */
    SECOND_HALF_ONE_IN = 4,

    /* The runs allowed after a loop's last repeat, to evaluate, save and print, before the loop
     * counts as having settled. */
    CLOSING_RUNS = 5,

    /* The most runs with which a graph is barely used. A save takes a run or two, and a one-off
     * evaluation a few, but a stage of training serves dozens. */
    BARELY_USED_RUNS = 5,

    /* A running sum of losses is often printed and reset every ten steps. An epoch is longer. */
    SHORTEST_EPOCH = 12,

    /* A program may keep its first, best and worst loss. It has no use for this many. */
    MANY_KEPT_LOSSES = 6,

    /* Folds, members of an ensemble, experts or heads. More are made by a loop over data. */
    MOST_MODELS = 256,

    /* With no backward pass to go by: more than the samples or views that one prediction averages.
     */
    MANY_BATCHES = 20,

    /* A list that is still filling may be a window, and those hold up to a hundred or so. */
    LONGEST_WINDOW = 128,

    /* A backward pass may be about to come for a rollout or a sequence. Few have over a thousand
     * steps, and a job is seldom killed in the middle of its first. */
    LONGEST_ROLLOUT = 1024,
    LONGEST_KILLED_ROLLOUT = 256,

    /* Kept bytes. With more than the first, a job cannot afford to wait for those counts. The
     * second matters even in one call, or if it is freed again. */
    SOME_MEMORY = 10 * 1000 * 1000,
    MUCH_MEMORY = 100 * 1000 * 1000,

    /* Tensors with no graph are noted once they pile up to this many bytes. */
    NOTED_MEMORY = 20 * 1000 * 1000,

    /* A capture that names no holders counts the bytes saved for backward, from this many on. */
    MUCH_SAVED_DATA = 1000 * 1000 * 1000,

    /* The number of open sessions from one line that is noted. Each has its own threads and its own
     * copy of the variables. */
    MANY_OPEN_SESSIONS = 10,

    /* The fewest runs of a small plan that are noted. The overhead of fewer adds up to a fraction
     * of a second at most. */
    MANY_RUNS = 1000,

    /* The largest plan that counts as small. It does microseconds of arithmetic, which is no more
     * than it costs to start the run. */
    SMALL_PLAN_NODES = 256,
    SMALL_PLAN_BYTES = 64 * 1024,

    /* The gap between two captures that makes them different jobs. Ranks that work together overlap
     * in time, but their hosts' clocks differ, and some ranks never wait for each other. */
    SECONDS_BETWEEN_JOBS = 30,
};

#endif
