from promptsv.pipeline.reporting import Reporting

reporting = Reporting(plan)


rule summarise_list:
    """Every metric of one list, with curves thin enough that nothing later reads the scores."""
    input:
        **plan.needs("trials", "scores"),
    output:
        **plan.makes("summary"),
    log:
        plan.log("summary"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "evaluate.summarise_list",
            evaluation=view.evaluation,
            speakers=reporting.speakers,
            systems=reporting.systems,
            costs=reporting.costs,
        ),
    shell:
        "{params.command}"


rule tabulate:
    """metrics.tsv, and the main tables as Markdown and LaTeX."""
    input:
        **plan.needs("summary"),
    output:
        **plan.makes("metrics", "tables"),
    log:
        plan.log("metrics"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("tabulate.tabulate", synthetic=reporting.synthetic),
    shell:
        "{params.command}"


rule plot_det:
    """DET plots that compare systems and trial types."""
    input:
        **plan.needs("summary"),
    output:
        **plan.makes("det"),
    log:
        plan.log("det"),
    conda:
        ENVIRONMENT
    params:
        **plan.step("plot.plot_det", plots=reporting.plots, synthetic=reporting.synthetic),
    shell:
        "{params.command}"


rule write_report:
    """One page with all that a reader needs to judge a dataset's results."""
    input:
        unpack(reporting.hmm_inputs),
        unpack(reporting.gmm_inputs),
        **plan.needs("summary", "det", "metrics", "check"),
    output:
        **plan.makes("report"),
    log:
        plan.log("report"),
    conda:
        ENVIRONMENT
    params:
        **plan.step(
            "report.write_report",
            evaluation=view.whole_dataset,
            config=reporting.config,
            synthetic=reporting.synthetic,
            skipped=reporting.skipped,
            logs=reporting.logs,
            templates=reporting.templates,
        ),
    shell:
        "{params.command}"
