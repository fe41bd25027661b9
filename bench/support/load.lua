wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = io.open(os.getenv("REVIEW")):read("*a")

done = function(run, latency)
  local e = run.errors
  local errors = e.connect + e.read + e.write + e.status + e.timeout
  print(string.format('{"requests":%d,"errors":%d,"p99":%d}', run.requests, errors, latency:percentile(99)))
end
