-- Healthy: three clients ask for tiles at random, so a memo table fills ever more slowly up to its bound.
import qualified Data.ByteString as Bytes
import qualified Data.Map.Strict as Map
import Work

main :: IO ()
main = do
  tiles <- newMVar Map.empty
  let fetch key = modifyMVar_ tiles $ \known ->
        pure $! if Map.member key known then known else Map.insert key (Bytes.replicate 200000 (fromIntegral key)) known
      client c = forM_ [1 .. 600] $ \n -> fetch (spin 9 (c * 7919 + n) `mod` 251) >> crunch 5 >> sleep 3
  together (map client [1 .. 3])
  readMVar tiles >>= print . Map.size
