/* The jobs of ferry-compiler. The process ends with its job, so they free little. */
#pragma once

#include "request/request.h"

/* One for each kind of request. The reply starts as FERRY_OUTCOME_DONE, and a failure replaces it.
 */
ferry_status ferry_job_link(const struct ferry_request *request, struct ferry_reply *reply);
ferry_status ferry_job_outline(const struct ferry_request *request, struct ferry_reply *reply);
ferry_status ferry_job_lower(const struct ferry_request *request, struct ferry_reply *reply);
