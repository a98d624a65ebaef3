//! Data licences and exposure.
