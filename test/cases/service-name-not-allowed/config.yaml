register: { allowedNames: ["{namespace}-*"] }
