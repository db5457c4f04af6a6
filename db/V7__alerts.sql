create table alert_rule (
    project     text   not null references project on delete cascade,
    id          text   not null,
    events      text[] not null,
    webhook_url sealed,
    email       text[] not null,
    primary key (project, id)
);

-- What is wrong with a model now, so that it is reported once and its end is noticed.
create table alert_condition (
    project text        not null references project on delete cascade,
    kind    text        not null,
    model   text        not null,
    since   timestamptz not null default now(),
    primary key (project, kind, model)
);

-- Written with the change that it reports, and sent afterwards.
create table alert_delivery (
    id         bigint generated always as identity primary key,
    project    text        not null,
    rule       text        not null,
    alert      text        not null,
    status     text        not null default 'pending',
    attempts   int         not null default 0,
    error      text,
    created_at timestamptz not null default now(),
    due_at     timestamptz not null default now(),
    foreign key (project, rule) references alert_rule on delete cascade
);
create index alert_delivery_by_rule on alert_delivery (project, rule, id);
create index alert_delivery_pending on alert_delivery (project, rule, id) where status = 'pending';
create index alert_delivery_by_time on alert_delivery (created_at);
