dns: { searches: [shared.svc, corp.example] }
