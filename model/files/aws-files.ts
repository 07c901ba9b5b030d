import type { ReadOptions } from './read-options';

const daily = <const C extends string>(by: C): { by: C; every: 'day'; since: string } => ({
  by,
  every: 'day',
  since: '2024-01-01',
});

/** AWS adds fields to its logs without notice, and a file has only those of its time. */
const LOG = { fieldsVary: true, allowEmpty: true } as const satisfies ReadOptions;

/** Whoever sends a request writes part of its log line, so one bad line must not hold back the others. */
const maxRejectedRows = 1000;

/** The services write a file every few minutes for each account, region or node. */
const batchEvery = '15 minutes';

const cloudTrail = {
  columns: {
    event_time: { type: 'timestamp', required: true },
    event_id: 'string',
    event_source: 'string',
    event_name: 'string',
    event_type: 'string',
    event_category: 'string',
    event_version: 'string',
    aws_region: 'string',
    recipient_account_id: 'string',
    user_identity:
      'struct<type:string,principal_id:string,arn:string,account_id:string,access_key_id:string,user_name:string,invoked_by:string,session_context:string,on_behalf_of:string,in_scope_of:string,credential_id:string,identity_provider:string>',
    source_ip_address: 'string',
    user_agent: 'string',
    error_code: 'string',
    error_message: 'string',
    request_id: 'string',
    request_parameters: 'json',
    response_elements: 'json',
    additional_event_data: 'json',
    service_event_details: 'json',
    resources: 'json',
    read_only: 'boolean',
    management_event: 'boolean',
    api_version: 'string',
    shared_event_id: 'string',
    vpc_endpoint_id: 'string',
    vpc_endpoint_account_id: 'string',
    session_credential_from_console: 'boolean',
    tls_details: 'json',
    edge_device_details: 'json',
    addendum: 'json',
  },
  partition: daily('event_time'),
  read: { ...LOG, rowsAt: 'Records' },
  maxRejectedRows,
  batchEvery,
} as const;

const vpcFlowLogs = {
  columns: {
    version: 'int',
    account_id: 'string',
    interface_id: 'string',
    srcaddr: 'string',
    dstaddr: 'string',
    srcport: 'int',
    dstport: 'int',
    protocol: 'int',
    packets: 'bigint',
    bytes: 'bigint',
    // `end` is a reserved word in SQL.
    start_time: { type: 'timestamp', required: true, aliases: ['start'] },
    end_time: { type: 'timestamp', aliases: ['end'] },
    action: 'string',
    log_status: 'string',
  },
  partition: daily('start_time'),
  read: { ...LOG, delimiter: ' ', numericDates: 'unix-seconds' },
  maxRejectedRows,
  batchEvery,
} as const;

/** The files have no header, so the order of the columns matters. */
const albLogs = {
  columns: {
    type: 'string',
    time: { type: 'timestamp', required: true },
    elb: 'string',
    client: 'string',
    target: 'string',
    request_processing_time: 'double',
    target_processing_time: 'double',
    response_processing_time: 'double',
    elb_status_code: 'int',
    target_status_code: 'int',
    received_bytes: 'bigint',
    sent_bytes: 'bigint',
    request: 'string',
    user_agent: 'string',
    ssl_cipher: 'string',
    ssl_protocol: 'string',
    target_group_arn: 'string',
    trace_id: 'string',
    domain_name: 'string',
    chosen_cert_arn: 'string',
    matched_rule_priority: 'int',
    request_creation_time: 'timestamp',
    actions_executed: 'string',
    redirect_url: 'string',
    error_reason: 'string',
    target_port_list: 'string',
    target_status_code_list: 'string',
    classification: 'string',
    classification_reason: 'string',
    conn_trace_id: 'string',
    transformed_host: 'string',
    transformed_uri: 'string',
    request_transform_status: 'string',
  },
  partition: daily('time'),
  read: { ...LOG, delimiter: ' ', header: false, decimalMark: '.' },
  maxRejectedRows,
  batchEvery,
} as const;

const cloudFrontLogs = {
  columns: {
    date: { type: 'date', required: true },
    time: 'string',
    x_edge_location: 'string',
    sc_bytes: 'bigint',
    c_ip: 'string',
    cs_method: 'string',
    cs_host: 'string',
    cs_uri_stem: 'string',
    // A viewer that hangs up early gets the status 000, which is no number as it is written.
    sc_status: 'string',
    cs_referer: 'string',
    cs_user_agent: 'string',
    cs_uri_query: 'string',
    cs_cookie: 'string',
    x_edge_result_type: 'string',
    x_edge_request_id: 'string',
    x_host_header: 'string',
    cs_protocol: 'string',
    cs_bytes: 'bigint',
    time_taken: 'double',
    x_forwarded_for: 'string',
    ssl_protocol: 'string',
    ssl_cipher: 'string',
    x_edge_response_result_type: 'string',
    cs_protocol_version: 'string',
    fle_status: 'string',
    fle_encrypted_fields: 'int',
    c_port: 'int',
    time_to_first_byte: 'double',
    x_edge_detailed_result_type: 'string',
    sc_content_type: 'string',
    sc_content_len: 'bigint',
    sc_range_start: 'bigint',
    sc_range_end: 'bigint',
  },
  partition: daily('date'),
  read: { ...LOG, delimiter: '\t', decimalMark: '.' },
  maxRejectedRows,
  batchEvery,
} as const;

/**
 * Options for `files()` that read what AWS's own services write to S3. Spread one to change or add an option.
 * @example
 * export const trail = files('trail', awsFiles.cloudTrail);
 * export const orders = files('orders', { ...awsFiles.dynamoDbExport, columns: { pk: 'string', total: 'decimal(12,2)' } });
 */
export const awsFiles = {
  /** CloudTrail's management and data events, partitioned by the day of `event_time`. */
  cloudTrail,
  /** VPC Flow Logs as text with the default fields, partitioned by the day of `start_time`. */
  vpcFlowLogs,
  /** The access logs of an Application Load Balancer, partitioned by the day of `time`. */
  albLogs,
  /** CloudFront's standard logs in W3C format, partitioned by `date`. */
  cloudFrontLogs,
  /** A full export of a DynamoDB table in DynamoDB JSON. Add your table's `columns`. */
  dynamoDbExport: { read: { ...LOG, rowsAt: 'Item', typedJson: 'dynamodb' } },
} as const;
