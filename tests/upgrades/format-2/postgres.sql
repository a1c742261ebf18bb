SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.procrastinate_job_event_type AS ENUM (
    'deferred',
    'started',
    'deferred_for_retry',
    'failed',
    'succeeded',
    'cancelled',
    'abort_requested',
    'aborted',
    'scheduled',
    'retried'
);
CREATE TYPE public.procrastinate_job_status AS ENUM (
    'todo',
    'doing',
    'succeeded',
    'failed',
    'cancelled',
    'aborting',
    'aborted'
);
CREATE TYPE public.procrastinate_job_to_defer_v1 AS (
	queue_name character varying,
	task_name character varying,
	priority integer,
	lock text,
	queueing_lock text,
	args jsonb,
	scheduled_at timestamp with time zone
);
CREATE FUNCTION public.procrastinate_cancel_job_v1(job_id bigint, abort boolean, delete_job boolean) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status = 'todo'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        IF abort THEN
            UPDATE procrastinate_jobs
            SET abort_requested = true,
                status = CASE status
                    WHEN 'todo' THEN 'cancelled'::procrastinate_job_status ELSE status
                END
            WHERE id = job_id AND status IN ('todo', 'doing')
            RETURNING id INTO _job_id;
        ELSE
            UPDATE procrastinate_jobs
            SET status = 'cancelled'::procrastinate_job_status
            WHERE id = job_id AND status = 'todo'
            RETURNING id INTO _job_id;
        END IF;
    END IF;
    RETURN _job_id;
END;
$$;
CREATE FUNCTION public.procrastinate_defer_jobs_v1(jobs public.procrastinate_job_to_defer_v1[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    job_ids bigint[];
BEGIN
    WITH inserted_jobs AS (
        INSERT INTO procrastinate_jobs (queue_name, task_name, priority, lock, queueing_lock, args, scheduled_at)
        SELECT (job).queue_name,
               (job).task_name,
               (job).priority,
               (job).lock,
               (job).queueing_lock,
               (job).args,
               (job).scheduled_at
        FROM unnest(jobs) AS job
        RETURNING id
    )
    SELECT array_agg(id) FROM inserted_jobs INTO job_ids;
    RETURN job_ids;
END;
$$;
CREATE FUNCTION public.procrastinate_defer_periodic_job_v2(_queue_name character varying, _lock character varying, _queueing_lock character varying, _task_name character varying, _priority integer, _periodic_id character varying, _defer_timestamp bigint, _args jsonb) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
	_job_id bigint;
	_defer_id bigint;
BEGIN
    INSERT
        INTO procrastinate_periodic_defers (task_name, periodic_id, defer_timestamp)
        VALUES (_task_name, _periodic_id, _defer_timestamp)
        ON CONFLICT DO NOTHING
        RETURNING id into _defer_id;
    IF _defer_id IS NULL THEN
        RETURN NULL;
    END IF;
    UPDATE procrastinate_periodic_defers
        SET job_id = (
            SELECT COALESCE((
                SELECT unnest(procrastinate_defer_jobs_v1(
                    ARRAY[
                        ROW(
                            _queue_name,
                            _task_name,
                            _priority,
                            _lock,
                            _queueing_lock,
                            _args,
                            NULL::timestamptz
                        )
                    ]::procrastinate_job_to_defer_v1[]
                ))
            ), NULL)
        )
        WHERE id = _defer_id
        RETURNING job_id INTO _job_id;
    DELETE
        FROM procrastinate_periodic_defers
        USING (
            SELECT id
            FROM procrastinate_periodic_defers
            WHERE procrastinate_periodic_defers.task_name = _task_name
            AND procrastinate_periodic_defers.periodic_id = _periodic_id
            AND procrastinate_periodic_defers.defer_timestamp < _defer_timestamp
            ORDER BY id
            FOR UPDATE
        ) to_delete
        WHERE procrastinate_periodic_defers.id = to_delete.id;
    RETURN _job_id;
END;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.procrastinate_jobs (
    id bigint NOT NULL,
    queue_name character varying(128) NOT NULL,
    task_name character varying(128) NOT NULL,
    lock text,
    args jsonb DEFAULT '{}'::jsonb NOT NULL,
    status public.procrastinate_job_status DEFAULT 'todo'::public.procrastinate_job_status NOT NULL,
    scheduled_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    queueing_lock text,
    priority integer DEFAULT 0 NOT NULL,
    abort_requested boolean DEFAULT false NOT NULL,
    worker_id bigint,
    CONSTRAINT check_not_todo_abort_requested CHECK ((NOT ((status = 'todo'::public.procrastinate_job_status) AND (abort_requested = true))))
);
CREATE FUNCTION public.procrastinate_fetch_job_v2(target_queue_names character varying[], p_worker_id bigint) RETURNS public.procrastinate_jobs
    LANGUAGE plpgsql
    AS $$
DECLARE
	found_jobs procrastinate_jobs;
BEGIN
    WITH candidate AS (
        SELECT jobs.*
            FROM procrastinate_jobs AS jobs
            WHERE
                -- reject the job if its lock has earlier or higher priority jobs
                NOT EXISTS (
                    SELECT 1
                        FROM procrastinate_jobs AS other_jobs
                        WHERE
                            jobs.lock IS NOT NULL
                            AND other_jobs.lock = jobs.lock
                            AND (
                                -- job with same lock is already running
                                other_jobs.status = 'doing'
                                OR
                                -- job with same lock is waiting and has higher priority (or same priority but was queued first)
                                (
                                    other_jobs.status = 'todo'
                                    AND (
                                        other_jobs.priority > jobs.priority
                                        OR (
                                        other_jobs.priority = jobs.priority
                                        AND other_jobs.id < jobs.id
                                        )
                                    )
                                )
                            )
                )
                AND jobs.status = 'todo'
                AND (target_queue_names IS NULL OR jobs.queue_name = ANY( target_queue_names ))
                AND (jobs.scheduled_at IS NULL OR jobs.scheduled_at <= now())
            ORDER BY jobs.priority DESC, jobs.id ASC LIMIT 1
            FOR UPDATE OF jobs SKIP LOCKED
    )
    UPDATE procrastinate_jobs
        SET status = 'doing', worker_id = p_worker_id
        FROM candidate
        WHERE procrastinate_jobs.id = candidate.id
        RETURNING procrastinate_jobs.* INTO found_jobs;
 RETURN found_jobs;
END;
$$;
CREATE FUNCTION public.procrastinate_finish_job_v1(job_id bigint, end_status public.procrastinate_job_status, delete_job boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF end_status NOT IN ('succeeded', 'failed', 'aborted') THEN
        RAISE 'End status should be either "succeeded", "failed" or "aborted" (job id: %)', job_id;
    END IF;
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = end_status,
            abort_requested = false,
            attempts = CASE status
                WHEN 'doing' THEN attempts + 1 ELSE attempts
            END
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" or "todo" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_notify_queue_abort_job_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'abort_job_requested', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_notify_queue_job_inserted_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'job_inserted', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_prune_stalled_workers_v1(seconds_since_heartbeat double precision) RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    DELETE FROM procrastinate_workers
    WHERE last_heartbeat < NOW() - (seconds_since_heartbeat || 'SECOND')::INTERVAL
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION public.procrastinate_register_worker_v1() RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    INSERT INTO procrastinate_workers DEFAULT VALUES
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION public.procrastinate_retry_job_v1(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
BEGIN
    SELECT abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status = 'doing'
    FOR UPDATE
    INTO _abort_requested;
    IF _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_retry_job_v2(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
    _current_status procrastinate_job_status;
BEGIN
    SELECT status, abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status IN ('doing', 'failed')
    FOR UPDATE
    INTO _current_status, _abort_requested;
    IF _current_status = 'doing' AND _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status IN ('doing', 'failed')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or has an invalid status to retry (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'abort_requested'::procrastinate_job_event_type);
    RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type, at)
        VALUES (NEW.id, 'scheduled'::procrastinate_job_event_type, NEW.scheduled_at);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'deferred'::procrastinate_job_event_type);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_update_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH t AS (
        SELECT CASE
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND NEW.status = 'doing'::procrastinate_job_status
                THEN 'started'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'deferred_for_retry'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'failed'::procrastinate_job_status
                THEN 'failed'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'succeeded'::procrastinate_job_status
                THEN 'succeeded'::procrastinate_job_event_type
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND (
                    NEW.status = 'cancelled'::procrastinate_job_status
                    OR NEW.status = 'failed'::procrastinate_job_status
                    OR NEW.status = 'succeeded'::procrastinate_job_status
                )
                THEN 'cancelled'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'aborted'::procrastinate_job_status
                THEN 'aborted'::procrastinate_job_event_type
            WHEN OLD.status = 'failed'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'retried'::procrastinate_job_event_type
            ELSE NULL
        END as event_type
    )
    INSERT INTO procrastinate_events(job_id, type)
        SELECT NEW.id, t.event_type
        FROM t
        WHERE t.event_type IS NOT NULL;
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_unlink_periodic_defers_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_periodic_defers
    SET job_id = NULL
    WHERE job_id = OLD.id;
    RETURN OLD;
END;
$$;
CREATE FUNCTION public.procrastinate_unregister_worker_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM procrastinate_workers
    WHERE id = worker_id;
END;
$$;
CREATE FUNCTION public.procrastinate_update_heartbeat_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_workers
    SET last_heartbeat = NOW()
    WHERE id = worker_id;
END;
$$;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.audit (
    seq bigint NOT NULL,
    record text NOT NULL,
    previous text NOT NULL,
    hash text NOT NULL
);
CREATE TABLE public.cards (
    id bigint NOT NULL,
    request_id text NOT NULL,
    role text NOT NULL,
    destination text NOT NULL,
    thread text,
    shown text
);
CREATE SEQUENCE public.cards_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.cards_id_seq OWNED BY public.cards.id;
CREATE TABLE public.charges (
    id bigint NOT NULL,
    request_id text NOT NULL,
    rule text NOT NULL,
    requester text NOT NULL,
    currency text NOT NULL,
    amount text NOT NULL,
    sent_at double precision
);
CREATE SEQUENCE public.charges_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.charges_id_seq OWNED BY public.charges.id;
CREATE TABLE public.checkpoint_blobs (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    channel text NOT NULL,
    version text NOT NULL,
    type text NOT NULL,
    blob bytea
);
CREATE TABLE public.checkpoint_migrations (
    v integer NOT NULL
);
CREATE TABLE public.checkpoint_writes (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    task_id text NOT NULL,
    idx integer NOT NULL,
    channel text NOT NULL,
    type text,
    blob bytea NOT NULL,
    task_path text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.checkpoints (
    thread_id text NOT NULL,
    checkpoint_ns text DEFAULT ''::text NOT NULL,
    checkpoint_id text NOT NULL,
    parent_checkpoint_id text,
    type text,
    checkpoint jsonb NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL
);
CREATE TABLE public.conversations (
    id text NOT NULL,
    channel text NOT NULL,
    last_message_id text,
    last_event_at double precision NOT NULL
);
CREATE TABLE public.episode_terms (
    term bigint NOT NULL,
    event bigint NOT NULL
);
CREATE TABLE public.episodes (
    event bigint NOT NULL,
    conversation text NOT NULL,
    channel text NOT NULL,
    owner text NOT NULL,
    task text NOT NULL,
    result text NOT NULL,
    created_at double precision NOT NULL
);
CREATE TABLE public.grants (
    id text NOT NULL,
    requester text NOT NULL,
    expires_at double precision NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.head (
    id integer NOT NULL,
    seq bigint NOT NULL,
    hash text NOT NULL,
    paused boolean NOT NULL
);
CREATE TABLE public.inbox (
    id bigint NOT NULL,
    key text,
    conversation text NOT NULL,
    sender text,
    event text,
    state text NOT NULL,
    failures integer NOT NULL,
    stop boolean NOT NULL,
    not_before double precision NOT NULL,
    created_at double precision NOT NULL,
    has_draft boolean DEFAULT false NOT NULL
);
CREATE SEQUENCE public.inbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.inbox_id_seq OWNED BY public.inbox.id;
CREATE TABLE public.mailbox (
    seq bigint NOT NULL,
    id text NOT NULL,
    conversation text NOT NULL,
    in_reply_to text,
    body text NOT NULL,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.mailbox_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.mailbox_seq_seq OWNED BY public.mailbox.seq;
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    destination text NOT NULL,
    letter text NOT NULL,
    card_id bigint,
    tries integer NOT NULL,
    shown text,
    not_before double precision NOT NULL,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.outbox_id_seq OWNED BY public.outbox.id;
CREATE TABLE public.procrastinate_events (
    id bigint NOT NULL,
    job_id bigint NOT NULL,
    type public.procrastinate_job_event_type,
    at timestamp with time zone DEFAULT now()
);
CREATE SEQUENCE public.procrastinate_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_events_id_seq OWNED BY public.procrastinate_events.id;
CREATE SEQUENCE public.procrastinate_jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_jobs_id_seq OWNED BY public.procrastinate_jobs.id;
CREATE TABLE public.procrastinate_periodic_defers (
    id bigint NOT NULL,
    task_name character varying(128) NOT NULL,
    defer_timestamp bigint,
    job_id bigint,
    periodic_id character varying(128) DEFAULT ''::character varying NOT NULL
);
CREATE SEQUENCE public.procrastinate_periodic_defers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_periodic_defers_id_seq OWNED BY public.procrastinate_periodic_defers.id;
CREATE TABLE public.procrastinate_workers (
    id bigint NOT NULL,
    last_heartbeat timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.procrastinate_workers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.procrastinate_workers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.queue_migrations (
    name text NOT NULL
);
CREATE TABLE public.requests (
    id text NOT NULL,
    key text NOT NULL,
    requester text NOT NULL,
    state text NOT NULL,
    revision integer NOT NULL,
    digest text NOT NULL,
    sent_at double precision,
    due_at double precision,
    created_at double precision NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.scratch (
    key text NOT NULL,
    value text,
    expires_at double precision NOT NULL
);
CREATE TABLE public.store (
    prefix text NOT NULL,
    key text NOT NULL,
    value jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP,
    expires_at timestamp with time zone,
    ttl_minutes integer
);
CREATE TABLE public.store_migrations (
    v integer NOT NULL
);
CREATE TABLE public.transcript (
    event bigint NOT NULL,
    conversation text NOT NULL,
    channel text NOT NULL,
    messages text NOT NULL,
    created_at double precision NOT NULL
);
CREATE TABLE public.vectors (
    key text NOT NULL,
    owner text NOT NULL,
    version text NOT NULL,
    vector bytea NOT NULL
);
ALTER TABLE ONLY public.cards ALTER COLUMN id SET DEFAULT nextval('public.cards_id_seq'::regclass);
ALTER TABLE ONLY public.charges ALTER COLUMN id SET DEFAULT nextval('public.charges_id_seq'::regclass);
ALTER TABLE ONLY public.inbox ALTER COLUMN id SET DEFAULT nextval('public.inbox_id_seq'::regclass);
ALTER TABLE ONLY public.mailbox ALTER COLUMN seq SET DEFAULT nextval('public.mailbox_seq_seq'::regclass);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_events ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_events_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_jobs ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_jobs_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_periodic_defers ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_periodic_defers_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('0004');
INSERT INTO public.audit VALUES (1, '{"seq":1,"at":"2026-12-25T15:49:10.427+00:00","event":"asked","actor":"slack:U0ASKER","request":"req_yqsz0yhder42","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","rule":"petty cash","channel":"slack:C0GENERAL","message":"1798213750.403664","args":{"payee":"Bakery","amount":40}}', '0000000000000000000000000000000000000000000000000000000000000000', '27748a464bcd993da0a1cf66e5feaa3f0637fc8d5ccdfb4c611397e49325c63d');
INSERT INTO public.audit VALUES (2, '{"seq":2,"at":"2026-12-25T15:49:10.441+00:00","event":"sent","actor":null,"request":"req_yqsz0yhder42","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","signers":[],"digest":"43f96717a9c99d1972d8d3eea3572b78"}', '27748a464bcd993da0a1cf66e5feaa3f0637fc8d5ccdfb4c611397e49325c63d', 'ad88a97076dfd1b688e8c448fbbf3a24003dd0beabbe1eabe7a813e98ac343a4');
INSERT INTO public.audit VALUES (3, '{"seq":3,"at":"2026-12-25T15:49:10.459+00:00","event":"ran","actor":null,"request":"req_yqsz0yhder42","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","text":"Paid 40 to Bakery."}', 'ad88a97076dfd1b688e8c448fbbf3a24003dd0beabbe1eabe7a813e98ac343a4', '638aceeb62336ce074b3f84a6906ae34156de6f97dcce8c107e603577c43737c');
INSERT INTO public.audit VALUES (4, '{"seq":4,"at":"2026-12-25T15:49:10.514+00:00","event":"asked","actor":"slack:U0ASKER","request":"req_bxz68p126kzg","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","rule":"default","channel":"slack:C0GENERAL","message":"1798213750.491013","args":{"hotel":"Ritz","nights":1}}', '638aceeb62336ce074b3f84a6906ae34156de6f97dcce8c107e603577c43737c', 'e714d84a3c8731783042df293e85dec2312f07b05996d4fbf6641331f3fee73b');
INSERT INTO public.audit VALUES (5, '{"seq":5,"at":"2026-12-25T15:49:10.551+00:00","event":"granted","actor":"slack:U0APPROVER","request":"req_bxz68p126kzg","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","grant":"grant_mvbxgqwbtyxk","fixed":{"hotel":"Ritz","nights":1},"free":[],"seconds":900}', 'e714d84a3c8731783042df293e85dec2312f07b05996d4fbf6641331f3fee73b', 'bfe374dab8e2cda7554c021256cf0f172c99d543a1293c35334cc85198c78a8c');
INSERT INTO public.audit VALUES (6, '{"seq":6,"at":"2026-12-25T15:49:10.551+00:00","event":"voted","actor":"slack:U0APPROVER","request":"req_bxz68p126kzg","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","digest":"67e6436f7008fc72818bf0fbb50a3610"}', 'bfe374dab8e2cda7554c021256cf0f172c99d543a1293c35334cc85198c78a8c', '320420a5fcd97b19df5e0e09695675f908a4393ee40ddbd1c12966a098f9d5d4');
INSERT INTO public.audit VALUES (7, '{"seq":7,"at":"2026-12-25T15:49:10.551+00:00","event":"approved","actor":null,"request":"req_bxz68p126kzg","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","signers":["slack:U0APPROVER"]}', '320420a5fcd97b19df5e0e09695675f908a4393ee40ddbd1c12966a098f9d5d4', '5ce0681d4520362f1fd69757091d493d01360792605a191e431b6c1b503b2168');
INSERT INTO public.audit VALUES (8, '{"seq":8,"at":"2026-12-25T15:49:10.561+00:00","event":"sent","actor":null,"request":"req_bxz68p126kzg","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","signers":["slack:U0APPROVER"],"digest":"67e6436f7008fc72818bf0fbb50a3610"}', '5ce0681d4520362f1fd69757091d493d01360792605a191e431b6c1b503b2168', '64a351e96b423be2845d058e0fc3e0c23c5468c567bfe268ea9c14e249562d79');
INSERT INTO public.audit VALUES (9, '{"seq":9,"at":"2026-12-25T15:49:10.572+00:00","event":"ran","actor":null,"request":"req_bxz68p126kzg","revision":1,"tool":"bank.book_hotel","requester":"slack:U0ASKER","text":"Booked Ritz for 1 nights."}', '64a351e96b423be2845d058e0fc3e0c23c5468c567bfe268ea9c14e249562d79', '830e208e6df81ddb4825f220a0db352d4285e9eaf64961a129d09c1cad8b87a3');
INSERT INTO public.audit VALUES (10, '{"seq":10,"at":"2026-12-25T15:49:10.729+00:00","event":"asked","actor":"slack:U0ASKER","request":"req_y8b9ksy0yw29","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","rule":"large","channel":"slack:C0GENERAL","message":"1798213750.706800","args":{"payee":"Acme 北京","amount":5000}}', '830e208e6df81ddb4825f220a0db352d4285e9eaf64961a129d09c1cad8b87a3', 'dd564cc5bf08ad19fe2799beaae80376de889921d5c14d737148d3de848ec04c');
INSERT INTO public.audit VALUES (11, '{"seq":11,"at":"2026-12-25T15:49:10.739+00:00","event":"preview_sent","actor":null,"request":"req_y8b9ksy0yw29","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","lookup":"bank.get_invoice","args":{"id":"Acme 北京"}}', 'dd564cc5bf08ad19fe2799beaae80376de889921d5c14d737148d3de848ec04c', '027fe95e4f18674ac37c993f3ac32e1fe2ab33145fe8cfca3f542e508a20f107');
INSERT INTO public.audit VALUES (12, '{"seq":12,"at":"2026-12-25T15:49:10.750+00:00","event":"previewed","actor":null,"request":"req_y8b9ksy0yw29","revision":1,"tool":"bank.send_payment","requester":"slack:U0ASKER","text":"Invoice Acme 北京: Acme Ltd.","failed":false}', '027fe95e4f18674ac37c993f3ac32e1fe2ab33145fe8cfca3f542e508a20f107', '952b9260b9b782f92791424c2744f0062f024465c4afa54b0951ad0576355974');
INSERT INTO public.audit VALUES (13, '{"seq":13,"at":"2026-12-25T15:49:10.768+00:00","event":"edited","actor":"slack:U0ASKER","request":"req_y8b9ksy0yw29","revision":2,"tool":"bank.send_payment","requester":"slack:U0ASKER","rule":"large","args":{"payee":"Acme 北京","amount":4999.5}}', '952b9260b9b782f92791424c2744f0062f024465c4afa54b0951ad0576355974', 'a284f873427cc94e07eb152bf27645f233aea58cc2ea17d912d1b6ad3aea36cc');
INSERT INTO public.audit VALUES (14, '{"seq":14,"at":"2026-12-25T15:49:10.773+00:00","event":"preview_sent","actor":null,"request":"req_y8b9ksy0yw29","revision":2,"tool":"bank.send_payment","requester":"slack:U0ASKER","lookup":"bank.get_invoice","args":{"id":"Acme 北京"}}', 'a284f873427cc94e07eb152bf27645f233aea58cc2ea17d912d1b6ad3aea36cc', '630d720ffced894796eb2cfe93dba59ba12b36ce1106659e2e3968f3fd76ed61');
INSERT INTO public.audit VALUES (15, '{"seq":15,"at":"2026-12-25T15:49:10.782+00:00","event":"previewed","actor":null,"request":"req_y8b9ksy0yw29","revision":2,"tool":"bank.send_payment","requester":"slack:U0ASKER","text":"Invoice Acme 北京: Acme Ltd.","failed":false}', '630d720ffced894796eb2cfe93dba59ba12b36ce1106659e2e3968f3fd76ed61', '1193705539eb735f264530a31c1b1c5ab5d3315585242386f85c9605f375ac2c');
INSERT INTO public.audit VALUES (16, '{"seq":16,"at":"2026-12-25T15:49:10.795+00:00","event":"voted","actor":"slack:U0APPROVER","request":"req_y8b9ksy0yw29","revision":2,"tool":"bank.send_payment","requester":"slack:U0ASKER","digest":"114679851e204a5ee0bb70927018a801"}', '1193705539eb735f264530a31c1b1c5ab5d3315585242386f85c9605f375ac2c', 'cd127bb6473b51332b17ffc4bafc2bafdeb7575043347af1995c805c2026587b');
INSERT INTO public.cards VALUES (1, 'req_bxz68p126kzg', 'main', 'slack:C0GENERAL', NULL, '{"channel":"slack:C0GENERAL","revision":1,"messages":[["1798213750.530300","3bdb88b3977b"]]}');
INSERT INTO public.cards VALUES (2, 'req_y8b9ksy0yw29', 'main', 'slack:C0GENERAL', NULL, '{"channel":"slack:C0GENERAL","revision":2,"messages":[["1798213750.755869","f0c5a0774d8f"]]}');
INSERT INTO public.charges VALUES (1, 'req_yqsz0yhder42', 'petty cash', 'slack:U0ASKER', '', '40', 1798213750.4592643);
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0GENERAL', '', 'turn', '00000000000000000000000000000015.0.03965198185306862', 'msgpack', '\x8ca475736572ad736c61636b3a553041534b4552a46e616d65a541736b6572a47461736bb3506c656173652073656e645f7061796d656e74a86d657373616765739482a4726f6c65a475736572a7636f6e74656e74ba41736b65723a20506c656173652073656e645f7061796d656e7483a4726f6c65a9617373697374616e74a7636f6e74656e74c0aa746f6f6c5f63616c6c739183a26964ab63616c6c5f303030303033a474797065a866756e6374696f6ea866756e6374696f6e82a46e616d65ac73656e645f7061796d656e74a9617267756d656e7473d9257b227061796565223a2241636d6520e58c97e4baac222c22616d6f756e74223a353030307d83a4726f6c65a4746f6f6cac746f6f6c5f63616c6c5f6964ab63616c6c5f303030303033a7636f6e74656e74d93e57616974696e6720666f7220617070726f76616c2c206e6f74206578656375746564202872657175657374207265715f793862396b73793079773239292e82a4726f6c65a9617373697374616e74a7636f6e74656e74b92857616974696e6720666f722061206465636973696f6e2e29a47374657001a870726f626c656d7380a564656564739185a4746f6f6cac73656e645f7061796d656e74a57374617465a777616974696e67a47374657001a6646967657374d9203830326130623564353566643165343830363132303462663865343434393561a772657175657374b07265715f793862396b73793079773239a76465636964656480ab70726f6d707465645f627980a56e6f74657390a6616e73776572a0ab69735f616e737765726564c2');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0PRIVATE', '', 'history', '00000000000000000000000000000001.0.10229838737186048', 'msgpack', '\x90');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0PRIVATE', '', 'summary', '00000000000000000000000000000000.0', 'msgpack', '\x82a474657874a0a77468726f75676800');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0PRIVATE', '', 'turn', '00000000000000000000000000000001.0.10229838737186048', 'msgpack', '\x8ca475736572ad736c61636b3a553041534b4552a46e616d65a541736b6572a47461736ba6756e73656e74a86d657373616765739282a4726f6c65a475736572a7636f6e74656e74ad41736b65723a20756e73656e7482a4726f6c65a9617373697374616e74a7636f6e74656e74b44e6f7465643a2041736b65723a20756e73656e74a47374657001a870726f626c656d7380a5646565647390a76465636964656480ab70726f6d707465645f627980a56e6f74657390a6616e73776572b44e6f7465643a2041736b65723a20756e73656e74ab69735f616e737765726564c3');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0GENERAL', '', 'summary', '00000000000000000000000000000013.0.5812537667740159', 'msgpack', '\x82a474657874d92c4561726c6965722c20746865207465616d2074616c6b65642061626f7574206120666577207468696e67732ea77468726f75676808');
INSERT INTO public.checkpoint_blobs VALUES ('slack:T1:C0GENERAL', '', 'history', '00000000000000000000000000000014.0.13428857828882146', 'msgpack', '\x9782a56576656e7402a86d657373616765739482a4726f6c65a475736572a7636f6e74656e74b541736b65723a20506179207468652062616b65727983a4726f6c65a9617373697374616e74a7636f6e74656e74c0aa746f6f6c5f63616c6c739183a26964ab63616c6c5f303030303031a474797065a866756e6374696f6ea866756e6374696f6e82a46e616d65ac73656e645f7061796d656e74a9617267756d656e7473be7b227061796565223a2242616b657279222c22616d6f756e74223a34307d83a4726f6c65a4746f6f6cac746f6f6c5f63616c6c5f6964ab63616c6c5f303030303031a7636f6e74656e74b25061696420343020746f2042616b6572792e82a4726f6c65a9617373697374616e74a7636f6e74656e74b94e6f7465643a205061696420343020746f2042616b6572792e82a56576656e7403a86d657373616765739482a4726f6c65a475736572a7636f6e74656e74b841736b65723a20506c6561736520626f6f6b5f686f74656c83a4726f6c65a9617373697374616e74a7636f6e74656e74c0aa746f6f6c5f63616c6c739183a26964ab63616c6c5f303030303032a474797065a866756e6374696f6ea866756e6374696f6e82a46e616d65aa626f6f6b5f686f74656ca9617267756d656e7473bb7b22686f74656c223a225269747a222c226e6967687473223a317d83a4726f6c65a4746f6f6cac746f6f6c5f63616c6c5f6964ab63616c6c5f303030303032a7636f6e74656e74d93e57616974696e6720666f7220617070726f76616c2c206e6f74206578656375746564202872657175657374207265715f62787a3638703132366b7a67292e82a4726f6c65a9617373697374616e74a7636f6e74656e74b92857616974696e6720666f722061206465636973696f6e2e2982a56576656e7404a86d657373616765739482a4726f6c65a475736572a7636f6e74656e74d9b55b436f756e7465727369676e5d204e657773206f662072657175657374207265715f62787a3638703132366b7a672c206d61646520666f722041736b65722e0a54686579206861642061736b65643a2022506c6561736520626f6f6b5f686f74656c220a417070726f76656420627920417070726f7665722e0a5468652066696e616c2063616c6c20616e6420697473206f7574636f6d6520666f6c6c6f772e204361727279206f6e2066726f6d2074686572652e83a4726f6c65a9617373697374616e74a7636f6e74656e74c0aa746f6f6c5f63616c6c739183a26964a96a51506f6a56673232a474797065a866756e6374696f6ea866756e6374696f6e82a46e616d65aa626f6f6b5f686f74656ca9617267756d656e7473bb7b22686f74656c223a225269747a222c226e6967687473223a317d83a4726f6c65a4746f6f6cac746f6f6c5f63616c6c5f6964a96a51506f6a56673232a7636f6e74656e74b9426f6f6b6564205269747a20666f722031206e69676874732e82a4726f6c65a9617373697374616e74a7636f6e74656e74d9204e6f7465643a20426f6f6b6564205269747a20666f722031206e69676874732e82a56576656e7405a86d657373616765739282a4726f6c65a475736572a7636f6e74656e74aa41736b65723a206f6e6582a4726f6c65a9617373697374616e74a7636f6e74656e74b14e6f7465643a2041736b65723a206f6e6582a56576656e7406a86d657373616765739282a4726f6c65a475736572a7636f6e74656e74aa41736b65723a2074776f82a4726f6c65a9617373697374616e74a7636f6e74656e74b14e6f7465643a2041736b65723a2074776f82a56576656e7407a86d657373616765739282a4726f6c65a475736572a7636f6e74656e74ac41736b65723a20746872656582a4726f6c65a9617373697374616e74a7636f6e74656e74b34e6f7465643a2041736b65723a20746872656582a56576656e7408a86d657373616765739282a4726f6c65a475736572a7636f6e74656e74ab41736b65723a20666f757282a4726f6c65a9617373697374616e74a7636f6e74656e74b24e6f7465643a2041736b65723a20666f7572');
INSERT INTO public.checkpoint_migrations VALUES (0);
INSERT INTO public.checkpoint_migrations VALUES (1);
INSERT INTO public.checkpoint_migrations VALUES (2);
INSERT INTO public.checkpoint_migrations VALUES (3);
INSERT INTO public.checkpoint_migrations VALUES (4);
INSERT INTO public.checkpoint_migrations VALUES (5);
INSERT INTO public.checkpoint_migrations VALUES (6);
INSERT INTO public.checkpoint_migrations VALUES (7);
INSERT INTO public.checkpoint_migrations VALUES (8);
INSERT INTO public.checkpoint_migrations VALUES (9);
INSERT INTO public.checkpoints VALUES ('slack:T1:C0GENERAL', '', '1f2007ab-9ee7-6d4b-800f-63723b81d2b8', '1f2007ab-9ed0-685f-800e-0ab9b429a8d7', NULL, '{"v": 4, "id": "1f2007ab-9ee7-6d4b-800f-63723b81d2b8", "ts": "2026-12-25T15:49:10.733116+00:00", "versions_seen": {"act": {"branch:to:act": "00000000000000000000000000000003.0.9511495715326075"}, "gate": {"branch:to:gate": "00000000000000000000000000000014.0.13428857828882146"}, "wait": {"branch:to:wait": "00000000000000000000000000000013.0.5812537667740159"}, "think": {"branch:to:think": "00000000000000000000000000000004.0.06134629615515508"}, "__input__": {}, "__interrupt__": {"turn": "00000000000000000000000000000013.0.5812537667740159", "event": "00000000000000000000000000000013.0.5812537667740159", "history": "00000000000000000000000000000013.0.5812537667740159", "summary": "00000000000000000000000000000013.0.5812537667740159", "branch:to:act": "00000000000000000000000000000004.0.06134629615515508", "branch:to:gate": "00000000000000000000000000000007.0.6094402941108863", "branch:to:wait": "00000000000000000000000000000013.0.5812537667740159", "branch:to:think": "00000000000000000000000000000005.0.34210254473077484"}}, "channel_values": {"event": 10, "branch:to:wait": null}, "channel_versions": {"turn": "00000000000000000000000000000015.0.03965198185306862", "event": "00000000000000000000000000000014.0.13428857828882146", "history": "00000000000000000000000000000014.0.13428857828882146", "summary": "00000000000000000000000000000013.0.5812537667740159", "branch:to:act": "00000000000000000000000000000004.0.06134629615515508", "branch:to:gate": "00000000000000000000000000000015.0.03965198185306862", "branch:to:wait": "00000000000000000000000000000015.0.03965198185306862", "branch:to:think": "00000000000000000000000000000005.0.34210254473077484"}, "updated_channels": ["branch:to:wait", "turn"]}', '{"step": 15, "source": "loop", "parents": {}}');
INSERT INTO public.checkpoints VALUES ('slack:T1:C0PRIVATE', '', '1f2007ab-a0bb-6987-8001-f3eaf1421b80', NULL, NULL, '{"v": 4, "id": "1f2007ab-a0bb-6987-8001-f3eaf1421b80", "ts": "2026-12-25T15:49:10.924710+00:00", "versions_seen": {"wait": {"branch:to:wait": "00000000000000000000000000000000.0"}, "__input__": {}, "__interrupt__": {"turn": "00000000000000000000000000000000.0", "event": "00000000000000000000000000000000.0", "history": "00000000000000000000000000000000.0", "summary": "00000000000000000000000000000000.0", "branch:to:wait": "00000000000000000000000000000000.0"}}, "channel_values": {"event": 11, "branch:to:wait": null}, "channel_versions": {"turn": "00000000000000000000000000000001.0.10229838737186048", "event": "00000000000000000000000000000001.0.10229838737186048", "history": "00000000000000000000000000000001.0.10229838737186048", "summary": "00000000000000000000000000000000.0", "branch:to:wait": "00000000000000000000000000000001.0.10229838737186048"}, "updated_channels": ["branch:to:wait", "event", "history", "turn"]}', '{"step": 1, "source": "loop", "parents": {}}');
INSERT INTO public.conversations VALUES ('slack:T1:C0GENERAL', 'slack:C0GENERAL', '1798213750.706800', 1798213750.70782);
INSERT INTO public.conversations VALUES ('slack:T1:C0PRIVATE', 'slack:C0PRIVATE', '1798213750.939709', 1798213750.940792);
INSERT INTO public.episode_terms VALUES (5917525765995, 1);
INSERT INTO public.episode_terms VALUES (103527743149694, 1);
INSERT INTO public.episode_terms VALUES (10009892061923, 1);
INSERT INTO public.episode_terms VALUES (146574115546278, 1);
INSERT INTO public.episode_terms VALUES (241832405874723, 1);
INSERT INTO public.episode_terms VALUES (103527743149694, 2);
INSERT INTO public.episode_terms VALUES (18780742857414, 2);
INSERT INTO public.episode_terms VALUES (78458030352306, 2);
INSERT INTO public.episode_terms VALUES (162754351475455, 2);
INSERT INTO public.episode_terms VALUES (38023531250890, 2);
INSERT INTO public.episode_terms VALUES (263042894346782, 4);
INSERT INTO public.episode_terms VALUES (103527743149694, 4);
INSERT INTO public.episode_terms VALUES (50307100021532, 4);
INSERT INTO public.episode_terms VALUES (187410203082068, 4);
INSERT INTO public.episode_terms VALUES (34485480396858, 4);
INSERT INTO public.episode_terms VALUES (273125418175632, 4);
INSERT INTO public.episode_terms VALUES (103527743149694, 5);
INSERT INTO public.episode_terms VALUES (220774281310099, 5);
INSERT INTO public.episode_terms VALUES (5917525765995, 5);
INSERT INTO public.episode_terms VALUES (103527743149694, 6);
INSERT INTO public.episode_terms VALUES (46948585732043, 6);
INSERT INTO public.episode_terms VALUES (5917525765995, 6);
INSERT INTO public.episode_terms VALUES (103527743149694, 7);
INSERT INTO public.episode_terms VALUES (101540987573779, 7);
INSERT INTO public.episode_terms VALUES (5917525765995, 7);
INSERT INTO public.episode_terms VALUES (103527743149694, 8);
INSERT INTO public.episode_terms VALUES (5917525765995, 8);
INSERT INTO public.episode_terms VALUES (48413535861445, 8);
INSERT INTO public.episode_terms VALUES (80411485677084, 11);
INSERT INTO public.episode_terms VALUES (203059223486526, 11);
INSERT INTO public.episode_terms VALUES (72686074302203, 11);
INSERT INTO public.episodes VALUES (1, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'The door code is 4711', 'Noted: Asker: The door code is 4711', 1798213750.3820639);
INSERT INTO public.episodes VALUES (2, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'Pay the bakery', 'Noted: Paid 40 to Bakery.', 1798213750.475379);
INSERT INTO public.episodes VALUES (4, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'Please book_hotel', 'Noted: Booked Ritz for 1 nights.', 1798213750.593077);
INSERT INTO public.episodes VALUES (5, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'one', 'Noted: Asker: one', 1798213750.6309433);
INSERT INTO public.episodes VALUES (6, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'two', 'Noted: Asker: two', 1798213750.6492667);
INSERT INTO public.episodes VALUES (7, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'three', 'Noted: Asker: three', 1798213750.6687872);
INSERT INTO public.episodes VALUES (8, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', 'slack:U0ASKER', 'four', 'Noted: Asker: four', 1798213750.6881447);
INSERT INTO public.episodes VALUES (11, 'slack:T1:C0PRIVATE', 'slack:C0PRIVATE', 'slack:U0ASKER', 'unsent', 'Noted: Asker: unsent', 1798213750.929499);
INSERT INTO public.grants VALUES ('grant_mvbxgqwbtyxk', 'slack:U0ASKER', 1798214650.551298, '{"id":"grant_mvbxgqwbtyxk","tool":"bank.book_hotel","rule":"default","requester":{"user":"slack:U0ASKER","name":"Asker","groups":[],"is_outsider":false,"present_in":null},"given":{"by":{"user":"slack:U0APPROVER","name":"Approver","groups":[],"is_outsider":false,"present_in":null},"at":1798213750.551298},"fixed":{"hotel":"Ritz","nights":1},"free":[],"expires_at":1798214650.551298}');
INSERT INTO public.head VALUES (1, 16, 'cd127bb6473b51332b17ffc4bafc2bafdeb7575043347af1995c805c2026587b', false);
INSERT INTO public.inbox VALUES (1, 'slack:C0GENERAL/1798213750.345167', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798213750.3461576, false);
INSERT INTO public.inbox VALUES (2, 'slack:C0GENERAL/1798213750.403664', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798213750.4047136, false);
INSERT INTO public.inbox VALUES (3, 'slack:C0GENERAL/1798213750.491013', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798213750.492002, false);
INSERT INTO public.inbox VALUES (4, NULL, 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798213750.551298, false);
INSERT INTO public.inbox VALUES (5, 'slack:C0GENERAL/1798213750.602915', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798213750.6043599, false);
INSERT INTO public.inbox VALUES (6, 'slack:C0GENERAL/1798213750.607235', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798213750.6088033, false);
INSERT INTO public.inbox VALUES (7, 'slack:C0GENERAL/1798213750.614446', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798213750.6157088, false);
INSERT INTO public.inbox VALUES (8, 'slack:C0GENERAL/1798213750.617929', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798213750.6211357, false);
INSERT INTO public.inbox VALUES (9, NULL, 'slack:T1:C0GENERAL', NULL, NULL, 'done', 0, false, 0, 1798213750.6936874, false);
INSERT INTO public.inbox VALUES (10, 'slack:C0GENERAL/1798213750.706800', 'slack:T1:C0GENERAL', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798213750.70782, false);
INSERT INTO public.inbox VALUES (11, 'slack:C0PRIVATE/1798213750.907289', 'slack:T1:C0PRIVATE', 'slack:U0ASKER', NULL, 'done', 0, false, 0, 1798213750.9084568, false);
INSERT INTO public.inbox VALUES (12, 'slack:C0PRIVATE/1798213750.939709', 'slack:T1:C0PRIVATE', 'slack:U0COLLEAGUE', '{"kind":"message","message":{"user":"slack:U0COLLEAGUE","origin":{"conversation":"slack:T1:C0PRIVATE","place":{"channel":"slack:C0PRIVATE","thread":null},"is_dm":false,"message_id":"1798213750.939709","link":"http://127.0.0.1:38899/archives/C0PRIVATE/p1798213750939709","parent":null},"text":"unfinished","attachments":[],"quoted":null}}', 'open', 0, false, 0, 1798213750.940792, false);
INSERT INTO public.outbox VALUES (14, 'slack:C0PRIVATE', '{"kind":"text","content":{"markdown":"Noted: Asker: unsent"},"thread":null,"draft":null,"reader":"slack:U0ASKER"}', NULL, 4, '{"channel":"slack:C0PRIVATE","revision":0,"messages":[]}', 1798213751.2925775, 1798213750.929499);
INSERT INTO public.procrastinate_events VALUES (27, 14, 'deferred', '2026-12-25 15:49:11.161013+00');
INSERT INTO public.procrastinate_jobs VALUES (14, 'conversation', 'advance', 'conversation slack:T1:C0PRIVATE', '{}', 'todo', NULL, 0, 'conversation slack:T1:C0PRIVATE', 0, false, NULL);
INSERT INTO public.queue_migrations VALUES ('00.00.00_01_initial.sql');
INSERT INTO public.queue_migrations VALUES ('00.05.00_01_drop_started_at_column.sql');
INSERT INTO public.queue_migrations VALUES ('00.05.00_02_drop_started_at_column.sql');
INSERT INTO public.queue_migrations VALUES ('00.05.00_03_drop_procrastinate_version_table.sql');
INSERT INTO public.queue_migrations VALUES ('00.06.00_01_fix_procrastinate_fetch_job.sql');
INSERT INTO public.queue_migrations VALUES ('00.07.01_01_fix_trigger_status_events_insert.sql');
INSERT INTO public.queue_migrations VALUES ('00.08.01_01_add_queueing_lock_column.sql');
INSERT INTO public.queue_migrations VALUES ('00.10.00_01_close_fetch_job_race_condition.sql');
INSERT INTO public.queue_migrations VALUES ('00.10.00_02_add_defer_job_function.sql');
INSERT INTO public.queue_migrations VALUES ('00.11.00_03_add_procrastinate_periodic_defers.sql');
INSERT INTO public.queue_migrations VALUES ('00.12.00_01_add_foreign_key_index.sql');
INSERT INTO public.queue_migrations VALUES ('00.14.00_01_add_locks_to_periodic_defer.sql');
INSERT INTO public.queue_migrations VALUES ('00.15.02_01_fix_procrastinate_defer_periodic_job.sql');
INSERT INTO public.queue_migrations VALUES ('00.16.00_01_add_finish_job_and_retry_job_functions.sql');
INSERT INTO public.queue_migrations VALUES ('00.17.00_01_add_trigger_on_job_deletion.sql');
INSERT INTO public.queue_migrations VALUES ('00.17.00_02_delete_finished_jobs.sql');
INSERT INTO public.queue_migrations VALUES ('00.17.00_03_add_checks_to_finish_job.sql');
INSERT INTO public.queue_migrations VALUES ('00.17.00_04_add_checks_to_retry_job.sql');
INSERT INTO public.queue_migrations VALUES ('00.18.01_01_fix_finish_job_compat_issue.sql');
INSERT INTO public.queue_migrations VALUES ('00.19.00_01_add_index_on_procrastinate_jobs.sql');
INSERT INTO public.queue_migrations VALUES ('00.22.00_01_add_kwargs_to_defer_periodic_job.sql');
INSERT INTO public.queue_migrations VALUES ('00.23.00_01_null_locks_excluded.sql');
INSERT INTO public.queue_migrations VALUES ('01.00.00_01_remove_old_finish_job_function.sql');
INSERT INTO public.queue_migrations VALUES ('01.01.01_01_job_id_bigint.sql');
INSERT INTO public.queue_migrations VALUES ('02.00.03_01_add_job_priority.sql');
INSERT INTO public.queue_migrations VALUES ('02.05.00_01_add_periodic_job_priority.sql');
INSERT INTO public.queue_migrations VALUES ('02.06.00_01_add_cancel_states.sql');
INSERT INTO public.queue_migrations VALUES ('02.08.00_01_add_additional_params_to_retry_job.sql');
INSERT INTO public.queue_migrations VALUES ('02.14.01_01_add_indexes_for_fetch_job.sql');
INSERT INTO public.queue_migrations VALUES ('03.00.00_01_pre_cancel_notification.sql');
INSERT INTO public.queue_migrations VALUES ('03.00.00_50_post_cancel_notification.sql');
INSERT INTO public.queue_migrations VALUES ('03.01.00_01_pre_add_heartbeat.sql');
INSERT INTO public.queue_migrations VALUES ('03.01.00_50_post_add_heartbeat.sql');
INSERT INTO public.queue_migrations VALUES ('03.02.00_01_pre_batch_defer_jobs.sql');
INSERT INTO public.queue_migrations VALUES ('03.02.00_50_post_batch_defer_jobs.sql');
INSERT INTO public.queue_migrations VALUES ('03.03.00_01_pre_priority_lock_fetch_job.sql');
INSERT INTO public.queue_migrations VALUES ('03.04.00_01_pre_add_retry_failed_job_procedure.sql');
INSERT INTO public.queue_migrations VALUES ('03.04.00_50_post_add_retry_failed_job_procedure.sql');
INSERT INTO public.requests VALUES ('req_yqsz0yhder42', '2/1/0', 'slack:U0ASKER', 'ran', 1, '43f96717a9c99d1972d8d3eea3572b78', 1798213750.4419231, NULL, 1798213750.426563, '{"id":"req_yqsz0yhder42","key":"2/1/0","origin":{"conversation":"slack:T1:C0GENERAL","place":{"channel":"slack:C0GENERAL"},"is_dm":false,"message_id":"1798213750.403664","link":"http://127.0.0.1:38899/archives/C0GENERAL/p1798213750403664"},"requester":{"user":"slack:U0ASKER","name":"Asker"},"tool":{"server":"bank","name":"send_payment","alias":"send_payment"},"task":"Pay the bakery","revisions":[{"args":{"payee":"Bakery","amount":40}}],"created_at":1798213750.426563,"state":"ran","rule":"petty cash","basis":"092e126ccf0d","sent_at":1798213750.4419231,"sent_revision":1,"outcome":{"at":1798213750.4592643,"text":"Paid 40 to Bakery.","seal":"638aceeb62336ce074b3f84a"}}');
INSERT INTO public.requests VALUES ('req_bxz68p126kzg', '3/1/0', 'slack:U0ASKER', 'ran', 1, '67e6436f7008fc72818bf0fbb50a3610', 1798213750.561019, NULL, 1798213750.5093415, '{"id":"req_bxz68p126kzg","key":"3/1/0","origin":{"conversation":"slack:T1:C0GENERAL","place":{"channel":"slack:C0GENERAL"},"is_dm":false,"message_id":"1798213750.491013","link":"http://127.0.0.1:38899/archives/C0GENERAL/p1798213750491013"},"requester":{"user":"slack:U0ASKER","name":"Asker"},"tool":{"server":"bank","name":"book_hotel","alias":"book_hotel"},"task":"Please book_hotel","revisions":[{"args":{"hotel":"Ritz","nights":1},"votes":[{"by":{"user":"slack:U0APPROVER","name":"Approver"},"at":1798213750.551298}]}],"created_at":1798213750.5093415,"state":"ran","rule":"default","basis":"092e126ccf0d","terms":{"channel":"slack:C0GENERAL","approvers":["slack:U0APPROVER"],"authors_may_sign":false,"buttons":["approve","always"],"expires_after":604800.0,"grant_for":86400.0},"asked_at":1798213750.514421,"sent_at":1798213750.561019,"sent_revision":1,"outcome":{"at":1798213750.572986,"text":"Booked Ritz for 1 nights.","seal":"830e208e6df81ddb4825f220"}}');
INSERT INTO public.requests VALUES ('req_y8b9ksy0yw29', '10/1/0', 'slack:U0ASKER', 'waiting', 2, '114679851e204a5ee0bb70927018a801', NULL, 1798818550.7292075, 1798213750.7264206, '{"id":"req_y8b9ksy0yw29","key":"10/1/0","origin":{"conversation":"slack:T1:C0GENERAL","place":{"channel":"slack:C0GENERAL"},"is_dm":false,"message_id":"1798213750.706800","link":"http://127.0.0.1:38899/archives/C0GENERAL/p1798213750706800"},"requester":{"user":"slack:U0ASKER","name":"Asker"},"tool":{"server":"bank","name":"send_payment","alias":"send_payment"},"task":"Please send_payment","revisions":[{"args":{"payee":"Acme 北京","amount":5000},"preview":{"text":"Invoice Acme 北京: Acme Ltd."}},{"args":{"payee":"Acme 北京","amount":4999.5},"editor":{"user":"slack:U0ASKER","name":"Asker"},"votes":[{"by":{"user":"slack:U0APPROVER","name":"Approver"},"at":1798213750.7952573}],"preview":{"text":"Invoice Acme 北京: Acme Ltd."}}],"created_at":1798213750.7264206,"rule":"large","basis":"092e126ccf0d","terms":{"channel":"slack:C0GENERAL","approvers":["slack:U0APPROVER","slack:U0SECOND"],"quorum":2,"authors_may_sign":false,"buttons":["approve","edit","reply","reject"],"expires_after":604800.0,"money":{"amount":"args.amount","currency":"''EUR''"},"preview":{"tool":"get_invoice","args":{"id":"args.payee"}}},"asked_at":1798213750.7292075}');
INSERT INTO public.store VALUES ('memories.slack:U0ASKER', '709cd75fd3e58bf8ea313b2f69812ddf', '{"data": "I want a room with a window", "dm_only": false, "saved_at": 1798213750.3405056}', '2026-12-25 15:49:10.34256+00', '2026-12-25 15:49:10.34256+00', NULL, NULL);
INSERT INTO public.store_migrations VALUES (0);
INSERT INTO public.store_migrations VALUES (1);
INSERT INTO public.store_migrations VALUES (2);
INSERT INTO public.store_migrations VALUES (3);
INSERT INTO public.transcript VALUES (1, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: The door code is 4711"},{"role":"assistant","content":"Noted: Asker: The door code is 4711"}]', 1798213750.3820639);
INSERT INTO public.transcript VALUES (2, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: Pay the bakery"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_000001","type":"function","function":{"name":"send_payment","arguments":"{\"payee\":\"Bakery\",\"amount\":40}"}}]},{"role":"tool","tool_call_id":"call_000001","content":"Paid 40 to Bakery."},{"role":"assistant","content":"Noted: Paid 40 to Bakery."}]', 1798213750.475379);
INSERT INTO public.transcript VALUES (3, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: Please book_hotel"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_000002","type":"function","function":{"name":"book_hotel","arguments":"{\"hotel\":\"Ritz\",\"nights\":1}"}}]},{"role":"tool","tool_call_id":"call_000002","content":"Waiting for approval, not executed (request req_bxz68p126kzg)."},{"role":"assistant","content":"(Waiting for a decision.)"}]', 1798213750.5240605);
INSERT INTO public.transcript VALUES (4, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"[Countersign] News of request req_bxz68p126kzg, made for Asker.\nThey had asked: \"Please book_hotel\"\nApproved by Approver.\nThe final call and its outcome follow. Carry on from there."},{"role":"assistant","content":null,"tool_calls":[{"id":"jQPojVg22","type":"function","function":{"name":"book_hotel","arguments":"{\"hotel\":\"Ritz\",\"nights\":1}"}}]},{"role":"tool","tool_call_id":"jQPojVg22","content":"Booked Ritz for 1 nights."},{"role":"assistant","content":"Noted: Booked Ritz for 1 nights."}]', 1798213750.593077);
INSERT INTO public.transcript VALUES (5, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: one"},{"role":"assistant","content":"Noted: Asker: one"}]', 1798213750.6309433);
INSERT INTO public.transcript VALUES (6, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: two"},{"role":"assistant","content":"Noted: Asker: two"}]', 1798213750.6492667);
INSERT INTO public.transcript VALUES (7, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: three"},{"role":"assistant","content":"Noted: Asker: three"}]', 1798213750.6687872);
INSERT INTO public.transcript VALUES (8, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: four"},{"role":"assistant","content":"Noted: Asker: four"}]', 1798213750.6881447);
INSERT INTO public.transcript VALUES (10, 'slack:T1:C0GENERAL', 'slack:C0GENERAL', '[{"role":"user","content":"Asker: Please send_payment"},{"role":"assistant","content":null,"tool_calls":[{"id":"call_000003","type":"function","function":{"name":"send_payment","arguments":"{\"payee\":\"Acme 北京\",\"amount\":5000}"}}]},{"role":"tool","tool_call_id":"call_000003","content":"Waiting for approval, not executed (request req_y8b9ksy0yw29)."},{"role":"assistant","content":"(Waiting for a decision.)"}]', 1798213750.7375755);
INSERT INTO public.transcript VALUES (11, 'slack:T1:C0PRIVATE', 'slack:C0PRIVATE', '[{"role":"user","content":"Asker: unsent"},{"role":"assistant","content":"Noted: Asker: unsent"}]', 1798213750.929499);
SELECT pg_catalog.setval('public.cards_id_seq', 2, true);
SELECT pg_catalog.setval('public.charges_id_seq', 1, true);
SELECT pg_catalog.setval('public.inbox_id_seq', 12, true);
SELECT pg_catalog.setval('public.mailbox_seq_seq', 1, false);
SELECT pg_catalog.setval('public.outbox_id_seq', 14, true);
SELECT pg_catalog.setval('public.procrastinate_events_id_seq', 27, true);
SELECT pg_catalog.setval('public.procrastinate_jobs_id_seq', 14, true);
SELECT pg_catalog.setval('public.procrastinate_periodic_defers_id_seq', 1, false);
SELECT pg_catalog.setval('public.procrastinate_workers_id_seq', 1, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_previous_key UNIQUE (previous);
ALTER TABLE ONLY public.cards
    ADD CONSTRAINT cards_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.charges
    ADD CONSTRAINT charges_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.checkpoint_blobs
    ADD CONSTRAINT checkpoint_blobs_pkey PRIMARY KEY (thread_id, checkpoint_ns, channel, version);
ALTER TABLE ONLY public.checkpoint_migrations
    ADD CONSTRAINT checkpoint_migrations_pkey PRIMARY KEY (v);
ALTER TABLE ONLY public.checkpoint_writes
    ADD CONSTRAINT checkpoint_writes_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id, task_id, idx);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.episode_terms
    ADD CONSTRAINT episode_terms_pkey PRIMARY KEY (term, event);
ALTER TABLE ONLY public.episodes
    ADD CONSTRAINT episodes_pkey PRIMARY KEY (event);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.head
    ADD CONSTRAINT head_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_key_key UNIQUE (key);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.mailbox
    ADD CONSTRAINT mailbox_id_key UNIQUE (id);
ALTER TABLE ONLY public.mailbox
    ADD CONSTRAINT mailbox_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_unique UNIQUE (task_name, periodic_id, defer_timestamp);
ALTER TABLE ONLY public.procrastinate_workers
    ADD CONSTRAINT procrastinate_workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.queue_migrations
    ADD CONSTRAINT queue_migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_key_key UNIQUE (key);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scratch
    ADD CONSTRAINT scratch_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.store_migrations
    ADD CONSTRAINT store_migrations_pkey PRIMARY KEY (v);
ALTER TABLE ONLY public.store
    ADD CONSTRAINT store_pkey PRIMARY KEY (prefix, key);
ALTER TABLE ONLY public.transcript
    ADD CONSTRAINT transcript_pkey PRIMARY KEY (event);
ALTER TABLE ONLY public.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (key);
CREATE INDEX checkpoint_blobs_thread_id_idx ON public.checkpoint_blobs USING btree (thread_id);
CREATE INDEX checkpoint_writes_thread_id_idx ON public.checkpoint_writes USING btree (thread_id);
CREATE INDEX checkpoints_thread_id_idx ON public.checkpoints USING btree (thread_id);
CREATE INDEX idx_procrastinate_jobs_worker_not_null ON public.procrastinate_jobs USING btree (worker_id) WHERE ((worker_id IS NOT NULL) AND (status = 'doing'::public.procrastinate_job_status));
CREATE INDEX idx_procrastinate_workers_last_heartbeat ON public.procrastinate_workers USING btree (last_heartbeat);
CREATE INDEX idx_store_expires_at ON public.store USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX ix_cards_request_id ON public.cards USING btree (request_id);
CREATE INDEX ix_charges_budget ON public.charges USING btree (rule, requester, sent_at);
CREATE INDEX ix_charges_request_id ON public.charges USING btree (request_id);
CREATE INDEX ix_episodes_channel ON public.episodes USING btree (channel, event);
CREATE INDEX ix_grants_requester ON public.grants USING btree (requester);
CREATE INDEX ix_inbox_created_at ON public.inbox USING btree (created_at);
CREATE INDEX ix_inbox_open ON public.inbox USING btree (conversation, id) WHERE (state = 'open'::text);
CREATE INDEX ix_mailbox_conversation ON public.mailbox USING btree (conversation, seq);
CREATE INDEX ix_outbox_destination ON public.outbox USING btree (destination, id);
CREATE INDEX ix_requests_digest ON public.requests USING btree (digest, state, sent_at);
CREATE INDEX ix_requests_due ON public.requests USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX ix_requests_requester ON public.requests USING btree (requester, created_at);
CREATE INDEX ix_requests_state ON public.requests USING btree (state, requester);
CREATE INDEX ix_scratch_expires_at ON public.scratch USING btree (expires_at);
CREATE INDEX ix_transcript_channel ON public.transcript USING btree (channel, event);
CREATE INDEX ix_transcript_conversation ON public.transcript USING btree (conversation);
CREATE INDEX ix_vectors_owner ON public.vectors USING btree (owner);
CREATE INDEX procrastinate_events_job_id_fkey_v1 ON public.procrastinate_events USING btree (job_id);
CREATE INDEX procrastinate_jobs_id_lock_idx_v1 ON public.procrastinate_jobs USING btree (id, lock) WHERE (status = ANY (ARRAY['todo'::public.procrastinate_job_status, 'doing'::public.procrastinate_job_status]));
CREATE UNIQUE INDEX procrastinate_jobs_lock_idx_v1 ON public.procrastinate_jobs USING btree (lock) WHERE (status = 'doing'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_priority_idx_v1 ON public.procrastinate_jobs USING btree (priority DESC, id) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_queue_name_idx_v1 ON public.procrastinate_jobs USING btree (queue_name);
CREATE UNIQUE INDEX procrastinate_jobs_queueing_lock_idx_v1 ON public.procrastinate_jobs USING btree (queueing_lock) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_periodic_defers_job_id_fkey_v1 ON public.procrastinate_periodic_defers USING btree (job_id);
CREATE INDEX store_prefix_idx ON public.store USING btree (prefix text_pattern_ops);
CREATE TRIGGER procrastinate_jobs_notify_queue_job_aborted_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN (((old.abort_requested = false) AND (new.abort_requested = true) AND (new.status = 'doing'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_notify_queue_abort_job_v1();
CREATE TRIGGER procrastinate_jobs_notify_queue_job_inserted_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_notify_queue_job_inserted_v1();
CREATE TRIGGER procrastinate_trigger_abort_requested_events_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.abort_requested = true)) EXECUTE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1();
CREATE TRIGGER procrastinate_trigger_delete_jobs_v1 BEFORE DELETE ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_unlink_periodic_defers_v1();
CREATE TRIGGER procrastinate_trigger_scheduled_events_v1 AFTER INSERT OR UPDATE ON public.procrastinate_jobs FOR EACH ROW WHEN (((new.scheduled_at IS NOT NULL) AND (new.status = 'todo'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1();
CREATE TRIGGER procrastinate_trigger_status_events_insert_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1();
CREATE TRIGGER procrastinate_trigger_status_events_update_v1 AFTER UPDATE OF status ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_update_v1();
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.procrastinate_workers(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id);
