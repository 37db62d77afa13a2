name: Tariff report
description: From raw policies to territories, a model, its checks, a rating table and its SQL.
