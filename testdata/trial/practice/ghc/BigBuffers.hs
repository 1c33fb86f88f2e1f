-- Healthy: large pinned buffers, all of them in use.
import Control.Exception (evaluate)
import qualified Data.ByteString as Bytes
import Work

main :: IO ()
main = do
  buffers <- forM [1 .. 40] (evaluate . Bytes.replicate 4000000)
  forM_ buffers $ \buffer -> evaluate (Bytes.count 1 buffer) >> crunch 250
  print (sum (map Bytes.length buffers))
