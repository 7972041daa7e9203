SUMMARY = product("{dataset}/work/summaries/{list}.json")
METRICS = product("{dataset}/metrics.tsv")
TABLES = METRICS.beside("{dataset}/tables/.made")
OVERVIEW = product("_shared/tables/.made")
REPORT = product("{dataset}/report.html")
PLOTS = REPORT.beside("{dataset}/det/.made")
SHOWN = {"labels": settings["labels"], "synthetic": of_dataset("synthetic"), "tables": own_tables}

reported = partial(report, category=session.report_category)


rule summarise_list:
    """Every metric of one list, with curves thin enough that nothing later reads the scores."""
    input:
        SUMMARY.reads(trials=TRIALS, scores=SCORE_ARRAYS),
    output:
        summary=SUMMARY.path,
    log:
        SUMMARY.log,
    resources:
        mem_mb=request(1000, trials=500),
    params:
        **SUMMARY.step(
            "evaluation.summarise_list",
            "evaluation",
            speakers=of_dataset("speakers"),
            costs=settings["costs"],
        ),
    script:
        STEP


rule tabulate:
    """metrics.tsv, and the main tables as Markdown and LaTeX."""
    input:
        METRICS.reads(summary=SUMMARY),
    output:
        metrics=reported(METRICS.path),
        files=reported(directory("{dataset}/work/tables"), patterns=["{name}.md"]),
        made=TABLES.path,
    log:
        METRICS.log,
    params:
        **METRICS.step("tables.tabulate", **SHOWN),
    script:
        STEP


rule tabulate_datasets:
    """One table of EERs across the run's datasets."""
    input:
        OVERVIEW.reads(summary=lambda _: [file for w in all_datasets() for file in SUMMARY(w)]),
    output:
        made=OVERVIEW.path,
    log:
        OVERVIEW.log,
    params:
        **OVERVIEW.step("tables.tabulate_datasets", labels=settings["labels"], synthetic=synthetic),
    script:
        STEP


rule write_report:
    """The plots, and one page with all that a reader needs to judge a dataset's results."""
    input:
        REPORT.reads(
            check=CHECKED,
            lexicon=of_systems(LEXICON, "model"),
            model=of_systems(MODEL, "model"),
            word_model=word_model,
            enrollment=of_systems(COVERAGE, "adaptation"),
            gmm=of_systems(GMM, "gmm"),
            embedding=of_systems(if_embedded(EMBEDDING_MODEL), "embedding_model"),
            trials=TRIALS,
            scores=SCORE_ARRAYS,
            summary=SUMMARY,
            metrics=METRICS,
        ),
    output:
        report=reported(REPORT.path),
        files=reported(directory("{dataset}/work/det"), patterns=["{name}.png"]),
        made=PLOTS.path,
        record="{dataset}/work/record.json",
    log:
        REPORT.log,
    params:
        **REPORT.step(
            "report.write_report",
            "steps.run_record",
            config=partial(outcome.own_settings, plan),
            skipped=partial(outcome.skipped, plan),
            sweeps=own_sweeps,
            front_ends=lambda w: [front_end(plan.implied(f.wildcards)) for f in word_model(w)],
            check=of_dataset("check"),
            digests=data_digests,
            embedding_models=embedding_models,
            **SHOWN,
        ),
    script:
        STEP
