#' A simulated motor portfolio
#'
#' Both tables are simulated, and describe no real person or place. Young drivers, powerful cars
#' and some postcodes have more claims.
#'
#' @format `policies` has 2,000 rows:
#' * `policy_id`, `birth_date` and `start_date`.
#' * `exposure`: years on risk.
#' * `postcode`, an integer code, with its `long`, `lat` and `region`.
#' * `cover`, `fuel`, `power` in kilowatts, and `value`, which is sometimes missing.
#' * `claim_count`.
#'
#' `claims` has a row for each of those claims: `policy_id`, `date`, `cause`, a skewed `amount`, and
#' the free texts `description`, from the driver, and `assessment`, from the garage.
#' @source The script `tools/make-data.R`, in the package's repository.
#' @examples
#' head(policies)
#' head(claims)
#' @name policies
#' @aliases claims
#' @docType data
#' @usage
#' policies
#'
#' claims
#' @keywords datasets
NULL
