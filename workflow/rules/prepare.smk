rule ingest:
    """Read a dataset's files into labelled X and Y."""
    input:
        request=jobs.request("ingest"),
        generated=jobs.generated,
    output:
        data=DATA,
    log:
        jobs.path("{dataset}/logs/ingest.log"),
    group:
        jobs.group("ingest")
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("ingest")
    resources:
        **jobs.resources("ingest"),
    params:
        command=jobs.command("ingest", "generated"),
    shell:
        RUN_SCRIPT


rule split:
    """Make the folds that every recipe shares."""
    input:
        request=jobs.request("split"),
        data=DATA,
    output:
        splits=SPLITS,
    log:
        jobs.path("{dataset}/logs/split.log"),
    group:
        jobs.group("split")
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("split")
    resources:
        **jobs.resources("split"),
    params:
        command=jobs.command("split"),
    shell:
        RUN_SCRIPT


rule preprocess:
    """Apply a recipe's row-wise steps. Its learned steps are refitted in each fold."""
    input:
        request=jobs.request("preprocess"),
        data=DATA,
    output:
        preprocessed=PREPROCESSED,
    log:
        jobs.path("{dataset}/logs/recipes/{recipe}/preprocess.log"),
    group:
        jobs.group("preprocess")
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("preprocess")
    resources:
        **jobs.resources("preprocess"),
    params:
        command=jobs.command("preprocess"),
    shell:
        RUN_SCRIPT


rule decompose:
    """Take the SVD, on whose scores the later steps work."""
    input:
        request=jobs.request("decompose"),
        preprocessed=PREPROCESSED,
    output:
        svd=SVD,
    log:
        jobs.path("{dataset}/logs/recipes/{recipe}/decompose.log"),
    group:
        jobs.group("decompose")
    conda:
        "../envs/plsflow.yaml"
    threads: jobs.threads("decompose")
    resources:
        **jobs.resources("decompose"),
    params:
        command=jobs.command("decompose"),
    shell:
        RUN_SCRIPT
