clusterDomain: .Corp.Internal.
